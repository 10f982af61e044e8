"""Classify a photograph with ResNet-18. cvcl does the preprocessing and every layer.

pip install safetensors huggingface_hub
python examples/resnet18.py photo.jpg [--weights FOLDER] [--labels FILE] [--check]
"""

from pathlib import Path

import click
import numpy as np
from safetensors.numpy import load_file

import cvcl as cv

MODEL = "timm/resnet18.a1_in1k"
# What the weights were trained with.
SIDE, CROPPED_SHARE, EPSILON = 224, 0.95, 1e-5
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
# Each residual block's name and stride.
BLOCKS = [(f"layer{stage}.{at}", 2 if stage > 1 and at == 0 else 1) for stage in (1, 2, 3, 4) for at in (0, 1)]


def load_weights(source):
    if Path(source).is_dir():
        return load_file(Path(source, "model.safetensors"))
    from huggingface_hub import hf_hub_download

    return load_file(hf_hub_download(source, "model.safetensors"))


@cv.fuse
def preprocess(photo):
    """The middle square of a BGR image, as a normalised RGB tensor."""
    rows, cols = photo.shape[:2]
    side = max(round(min(rows, cols) * CROPPED_SHARE), 1)
    square = photo[(rows - side) // 2 :, (cols - side) // 2 :][:side, :side]
    small = cv.resize(square, (SIDE, SIDE), interpolation=cv.INTER_AREA if side > SIDE else cv.INTER_CUBIC)
    normal = (small[..., ::-1].astype(np.float32) / 255 - MEAN) / DEVIATION
    return normal.transpose(2, 0, 1)[None].copy()


def folded(weights, conv, norm, stride=1, activation=None):
    """A convolution with the batch normalisation after it folded into its weights and bias."""
    gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPSILON)
    weight = weights[f"{conv}.weight"] * gain[:, None, None, None]
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
    return cv.dnn.Conv2d(weight, bias, stride, weight.shape[-1] // 2, activation=activation)


def max_pool(x):
    """3x3 with stride 2. Each plane is a group, so a patch holds one window."""
    count, channels, rows, cols = x.shape
    windows = cv.dnn.im2col(x, 3, stride=2, padding=1, groups=channels, pad_value=-np.inf)
    highest = cv.reduce(windows.reshape(-1, 9), 1, cv.REDUCE_MAX)
    return highest.reshape(count, channels, (rows + 1) // 2, (cols + 1) // 2)


class ResNet18:
    def __init__(self, weights):
        self.stem = folded(weights, "conv1", "bn1", 2, "relu")
        self.blocks = [
            (
                folded(weights, f"{name}.conv1", f"{name}.bn1", stride, "relu"),
                folded(weights, f"{name}.conv2", f"{name}.bn2"),
                folded(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride) if stride > 1 else None,
            )
            for name, stride in BLOCKS
        ]
        self.classifier = cv.dnn.Conv2d(weights["fc.weight"][:, :, None, None], weights["fc.bias"])

    def __call__(self, x):
        x = max_pool(self.stem(x))
        for first, second, shortcut in self.blocks:
            x = cv.max(second(first(x)) + (shortcut(x) if shortcut else x), 0)
        count, channels = x.shape[:2]
        means = cv.reduce(x.reshape(count * channels, -1), 1, cv.REDUCE_AVG)
        return self.classifier(means.reshape(count, channels, 1, 1)).reshape(count, -1)


def logits_by_pytorch(weights, x):
    import torch
    from torch.nn import functional

    tensors = {name: torch.from_numpy(each) for name, each in weights.items()}

    def layer(x, conv, norm, stride=1):
        weight = tensors[f"{conv}.weight"]
        numbers = [tensors[f"{norm}.{each}"] for each in ("running_mean", "running_var", "weight", "bias")]
        return functional.batch_norm(functional.conv2d(x, weight, None, stride, weight.shape[-1] // 2), *numbers)

    x = functional.max_pool2d(layer(torch.from_numpy(x), "conv1", "bn1", 2).relu(), 3, 2, 1)
    for name, stride in BLOCKS:
        y = layer(layer(x, f"{name}.conv1", f"{name}.bn1", stride).relu(), f"{name}.conv2", f"{name}.bn2")
        x = (y + (layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride) if stride > 1 else x)).relu()
    return functional.linear(x.mean((2, 3)), tensors["fc.weight"], tensors["fc.bias"]).numpy()


@click.command()
@click.argument("photo", type=click.Path(exists=True, dir_okay=False))
@click.option("--weights", "source", default=MODEL, help="A Hugging Face model, or a folder with model.safetensors.")
@click.option("--labels", type=click.File(), help="ImageNet's class names, one a line.")
@click.option("--check", is_flag=True, help="Compare the logits with PyTorch's.")
def main(photo, source, labels, check):
    """Print the five likeliest ImageNet classes of PHOTO."""
    image = cv.imread(photo)
    if image is None:
        raise click.ClickException(f"{photo} is not an image")
    weights = load_weights(source)
    x = preprocess(cv.UMat(image))
    logits = cv.fuse(ResNet18(weights))(x).get()[0]

    names = labels.read().splitlines() if labels else [f"class {at}" for at in range(len(logits))]
    odds = np.exp(logits - logits.max())
    for at in np.argsort(-logits)[:5]:
        click.echo(f"{odds[at] / odds.sum():6.1%}  {names[at]}")
    if check:
        difference = np.abs(logits - logits_by_pytorch(weights, x.get())[0]).max()
        click.echo(f"the logits differ from PyTorch's by at most {difference:.1e}")
        raise SystemExit(int(not difference <= 1e-3))


if __name__ == "__main__":
    main()
