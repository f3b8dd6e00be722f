"""Reading and writing delimited files and workbooks. Nothing here knows linguistics."""
