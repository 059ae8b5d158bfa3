"""The figures by movement, junction and corridor that the report and the files both carry."""
