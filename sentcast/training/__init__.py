"""The Keras network and its training loop. The only package that imports TensorFlow."""

from sentcast.training import backend as backend  # Sets TensorFlow's environment before Keras loads it.
