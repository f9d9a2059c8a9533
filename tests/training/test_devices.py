"""Every model's loss on a GPU if there is one, and else under a GPU's rules on the CPU."""

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors
from torch.utils._pytree import tree_leaves

from walktalk import Bot, WalktalkError
from walktalk.converse.model import learns_from_dialogues
from walktalk.talk import TALKERS
from walktalk.text.device import chosen_device
from walktalk.training import stages
from walktalk.training.nn.device import computing_on
from walktalk.walk import WALKERS, walker_class

DEVICE = torch.device(chosen_device("auto"))
SMALL = {"mocha": "dim = 16"}
QUESTION = [{"role": "user", "content": "Who directed Ponyo?"}]


class Caught(Exception):
    pass


class Strict(TorchFunctionMode):
    """As with a default device: new tensors are on it, and others may only index them, or be single numbers."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        given = (args[0], args[2:]) if name in ("__getitem__", "__setitem__") else (args, kwargs)
        places = {hasattr(x, "far") for x in tree_leaves(given) if isinstance(x, torch.Tensor) and x.dim()}
        assert len(places) < 2 or name in ("_pack_padded_sequence", "_pad_packed_sequence", "gru"), name
        assert not (name == "numpy" and True in places)
        result = function(*args, **kwargs)
        result = result.clone() if name in ("cpu", "as_tensor") else result
        moved = name == "to" and any(isinstance(x, torch.device) for x in args)
        if name != "cpu" and (True in places or moved or function in _device_constructors()):
            place(result)
        return result


def place(tensors):
    for tensor in tree_leaves(tensors):
        if isinstance(tensor, torch.Tensor):
            tensor.far = True


@pytest.fixture
def learner(request, train, model, tiny_albert, tmp_path, monkeypatch):
    """A model and a batch, as the training loop would get them."""

    def catch(part, examples, *_):
        raise Caught(part, examples[:3])

    monkeypatch.setattr(stages, "fit", catch)
    if (name := request.param) in WALKERS:
        toml = f"[walk]\nencoder = '{tiny_albert}'" * ("encoder" in walker_class(name).Settings.model_fields)
        options = {"walker": name, "talker": "plain"}
    else:
        toml, options = f"[talk]\n{SMALL.get(name, 'hidden = 16')}", {"talker": name, "walker_from": model}
    with pytest.raises(Caught) as caught:
        train(tmp_path / "model", toml, **options)
    return caught.value.args


@pytest.mark.parametrize("learner", [*WALKERS, *filter(learns_from_dialogues, TALKERS)], indirect=True)
def test_the_loss_keeps_to_one_device_and_is_near_in_mixed_precision(learner):
    model, batch = learner
    expected = model.eval()(batch).item()
    with computing_on(DEVICE, mixed=True):
        loss = model.to(DEVICE)(batch)
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=0.03)
    place([*model.parameters(), *model.buffers(), model._model.weights if hasattr(model, "_model") else ()])
    with computing_on(DEVICE) if DEVICE.type == "cuda" else Strict():
        assert model(batch).item() == pytest.approx(expected, rel=1e-3)


def test_the_rules_refuse_a_tensor_that_was_left_behind():
    behind = torch.ones(2)
    with Strict(), pytest.raises(AssertionError, match="add"):
        torch.ones(2) + behind


def test_auto_takes_what_there_is_and_cuda_needs_a_gpu(model, bot):
    assert Bot.load(model, device="auto").reply(QUESTION).answers == bot.reply(QUESTION).answers
    with pytest.raises(WalktalkError, match="device: Input should be 'auto', 'cpu' or 'cuda'"):
        Bot.load(model, device="tpu")
    if not torch.cuda.is_available():
        with pytest.raises(WalktalkError, match="use --device cpu"):
            Bot.load(model, device="cuda")
