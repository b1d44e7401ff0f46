"""Our own transformer: its definition, its files, and fast ways to run it.

Start with ``transformer``, which defines the network in plain torch. ``config`` gives its shape,
and ``initial`` its weights before training.

    hooks         how a caller reads or changes a forward pass, in any library's model
    inference     the forward pass without gradients, with hooks
    kernels       the forward and backward pass on packed training rows
    native/       the C++ kernels that make both fast on a CPU; start with training.cpp
    compiler      builds those kernels on first use, and caches the result
    devices       chooses between the CPU and a GPU

    checkpoint    saves and loads a trained network
    tensorfile    the checksummed safetensors file that holds a checkpoint or a training state
    header        reads such a file's metadata without importing torch

The package ``models`` turns a network into a solver of mazes, and ``training`` trains one.
"""
