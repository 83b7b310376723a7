"""The pretrained networks: generators, CLIP and face recognisers."""
