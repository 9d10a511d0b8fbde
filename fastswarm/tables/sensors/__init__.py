"""Features from raw sensor data: windows of recordings, and the past of machines' logs."""
