from bidscreen import parallel

# As the commands do, and before anything imports NumPy.
parallel.limit_blas_threads()
