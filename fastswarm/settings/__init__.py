"""Every setting, declared once for the estimators, the command line and batch plans. Imports stay light."""
