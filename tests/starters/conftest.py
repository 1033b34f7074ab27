from dataclasses import replace

import pytest

from worldboard import states


@pytest.fixture(scope="session")
def pong(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pong")
    states.generate("pong", folder, episodes={"train": 12, "val": 6})
    return folder


@pytest.fixture
def tiny():
    """Makes a starter's class and a narrow config from its name."""
    torch = pytest.importorskip("torch", reason="`make test` installs PyTorch")
    from worldboard.starters import ar_transformer, d3pm, dreamer, maskgit

    kinds = {
        "dreamer": dreamer.Dreamer,
        "ar_transformer": ar_transformer.ARTransformer,
        "d3pm": d3pm.D3PM,
        "maskgit": maskgit.MaskGIT,
    }

    def make(name, **changes):
        narrow = {"width": 16, "batch_size": 8, "window": 9, "validations": 1}
        return kinds[name], replace(kinds[name].presets["small"], **narrow | changes)

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield make
    torch.set_num_threads(threads)
    torch.set_flush_denormal(False)


@pytest.fixture
def untrained(tiny):
    """Makes a model with random weights throughout, and a batch, from a game's folder."""
    import torch

    from worldboard.starters import loader, trainer

    def make(name, folder, frames=28, **changes):
        kind, config = tiny(name, **changes)
        scales = trainer.measure(list(loader.read(folder / "train.parquet", 9)), config.bins)
        model = kind(config, scales)
        with torch.no_grad():
            for weights in model.parameters():
                weights += 0.1 * torch.randn_like(weights)
        windows = loader.first_windows(folder / "val.parquet", frames, 4)
        return model, loader.stack(windows, scales.indices)

    return make
