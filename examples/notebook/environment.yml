name: freshet-notebook
channels: [conda-forge]
dependencies:
  - python=3.13
  - pyspark=4.1
  - jupyterlab
  - trino-python-client
  - matplotlib-base
  - python-duckdb
  - pyiceberg
  - pyarrow
