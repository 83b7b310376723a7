"""Rebuilds the shipped parser from nothing but generated faces and the teachers."""

import re
import shutil

import torch

from ppe_core.builders.parser.dataset import labelled_faces
from ppe_core.builders.parser.face_training import train_face_network
from ppe_core.builders.parser.mesh import mediapipe_python
from ppe_core.builders.parser.photo_training import train_photo_decoder
from ppe_core.builders.parser.stages import Stages
from ppe_core.files import sources, store
from ppe_core.files.download import obtain
from ppe_core.files.folders import data_folder
from ppe_core.parts.unet import ParserNetworks
from ppe_core.progress import Progress

# From the published ResNet-18's names to ours, in order.
_RENAMINGS = (
    (r"\bconv1\.", "first.0."),
    (r"\bbn1\.", "first.1."),
    (r"\bconv2\.", "second.0."),
    (r"\bbn2\.", "second.1."),
    (r"\bdownsample\.", "shortcut."),
    (r"^(?=first|layer1)", "stem."),
    (r"^(?=layer[23])", "face."),
)


def build_parser(progress: Progress) -> ParserNetworks:
    """On the CPU. Finished stages are kept until it ends well."""
    mediapipe_python()
    stages = Stages(data_folder() / "unfinished" / "parser", progress)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        networks = train_parser(stages)
    shutil.rmtree(stages.folder, ignore_errors=True)
    return networks


def train_parser(stages: Stages) -> ParserNetworks:
    faces = labelled_faces(stages)
    networks = pretrained_networks(stages.progress)
    train_photo_decoder(stages, networks, faces)
    train_face_network(stages, networks, faces)
    return networks


def pretrained_networks(progress: Progress) -> ParserNetworks:
    torch.manual_seed(0)
    networks = ParserNetworks()
    state = networks.state_dict()
    for name, tensor in store.read_tensors(obtain(sources.RESNET, progress)).items():
        for pattern, replacement in _RENAMINGS:
            name = re.sub(pattern, replacement, name)
        if not name.startswith(("layer4", "fc")):
            state[name].copy_(tensor)
    networks.stem.requires_grad_(False).eval()
    return networks.to(memory_format=torch.channels_last)
