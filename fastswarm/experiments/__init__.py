"""Single runs and studies of many, with the fitting and scoring that they share."""
