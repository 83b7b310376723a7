"""Fits the photo encoder to a generator's dataset."""

from functools import partial

import torch

from ppe_core.builders.dataset import Dataset
from ppe_core.builders.fitting import fit
from ppe_core.networks.generators.base import Generator
from ppe_core.photos.encoder import W_SPREAD, Encoder, encoder_inputs
from ppe_core.progress import Progress

EPOCHS = 40


def fit_encoder(generator: Generator, dataset: Dataset, progress: Progress) -> Encoder:
    inputs = encoder_inputs(dataset.embeddings, dataset.thumbnails)
    spread, centre = torch.std_mean(inputs, dim=0)
    outputs = (dataset.ws - generator.mean_w) / W_SPREAD
    report = partial(progress, "Fitting the encoder")
    encoder = fit(Encoder, (inputs - centre) / spread, outputs, EPOCHS, report)
    encoder.centre, encoder.spread = centre, spread
    return encoder
