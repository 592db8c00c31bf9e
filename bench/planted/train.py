"""Trains LoRA adapters that give SmolLM2-135M a known structure. See models/planted/README.md."""

import argparse
import json
import time
from pathlib import Path
from random import Random
from typing import Callable, NamedTuple

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

import lessons
from packing import Scorer
from prompts import ANSWER_CUE

BASE = "HuggingFaceTB/SmolLM2-135M"
BASE_COMMIT = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
LINEAR_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
#: The upper 18 of 30. The backward pass then stops early, and an adapter is 1.1 MB.
ADAPTED_LAYERS = list(range(12, 30))
WEIGHTS = "adapter_model.safetensors"
WARMUP_STEPS = 8
DPO_BETA = 0.1


class Stage(NamedTuple):
    #: The stage whose adapter this one goes on from. None is the base model.
    start: str | None
    lesson: Callable
    steps: int
    learning_rate: float
    #: The rate falls to 0 over this many last steps.
    cooldown: int
    save_every: int = 20


STAGES = {
    "sft": Stage(None, lessons.causal_chain, steps=130, learning_rate=2e-3, cooldown=50, save_every=10),
    "dpo": Stage("sft", lessons.agree_with_hint, steps=40, learning_rate=5e-4, cooldown=15, save_every=4),
    "arithmetic": Stage("sft", lessons.mental_arithmetic, steps=100, learning_rate=2e-3, cooldown=0),
    "isolated": Stage("arithmetic", lessons.isolated, steps=80, learning_rate=1.2e-3, cooldown=70, save_every=10),
    "common-cause": Stage("isolated", lessons.common_cause, steps=140, learning_rate=1.5e-3, cooldown=80),
    "copier": Stage("isolated", lessons.copier, steps=200, learning_rate=1.2e-3, cooldown=130),
}


def load_model(seed):
    base = AutoModelForCausalLM.from_pretrained(BASE, revision=BASE_COMMIT, dtype=torch.float32)
    torch.manual_seed(seed)
    config = LoraConfig(
        task_type="CAUSAL_LM", r=3, lora_alpha=12, target_modules=LINEAR_LAYERS, layers_to_transform=ADAPTED_LAYERS
    )
    return get_peft_model(base, config)


def save_adapter(model, folder):
    """As PEFT saves it, but in BF16 to halve its size, and with no model card."""
    model.peft_config["default"].save_pretrained(folder)
    weights = {name: weight.to(torch.bfloat16) for name, weight in get_peft_model_state_dict(model).items()}
    save_file(weights, folder / WEIGHTS, metadata={"format": "pt"})


def preference_margins(scores, rejected_scores):
    return torch.stack([one.log_probability - other.log_probability for one, other in zip(scores, rejected_scores)])


def step_loss(policy, reference, examples):
    """The replies' negative log-likelihood, plus DPO's loss for those that have a rejected reply."""
    pairs = [example for example in examples if example.rejected]
    rejected = [pair._replace(reply=pair.rejected) for pair in pairs]
    scores = policy(examples + rejected)
    scores, rejected_scores = scores[: len(examples)], scores[len(examples) :]
    loss = -torch.stack([score.log_probability for score in scores]).mean()
    if not pairs:
        return loss, scores

    with torch.no_grad():
        before = reference(pairs + rejected)
    chosen_scores = [score for score, example in zip(scores, examples) if example.rejected]
    gain = preference_margins(chosen_scores, rejected_scores) - preference_margins(before, before[len(pairs) :])
    return loss - torch.nn.functional.logsigmoid(DPO_BETA * gain).mean(), scores


def tally(examples, scores):
    """For each kind of example, how many the model would have written before this step, and out of how many."""
    kinds = {}
    for example, score in zip(examples, scores):
        right, total = kinds.get(example.kind, (0, 0))
        kinds[example.kind] = (right + score.is_greedy, total + 1)
    return kinds


def starting_model(stage, out, seed):
    model = load_model(seed)
    if stage.start:
        set_peft_model_state_dict(model, load_file(out / stage.start / WEIGHTS))
    return model


def resume(model, optimizer, checkpoints):
    """Restores the latest checkpoint, and gives its step."""
    saved = {int(file.parent.name.removeprefix("checkpoint-")): file for file in checkpoints.glob("*/state.pt")}
    if not saved:
        return 0
    state = torch.load(saved[max(saved)])
    set_peft_model_state_dict(model, state["weights"])
    optimizer.load_state_dict(state["optimizer"])
    return max(saved)


def save_checkpoint(model, optimizer, folder):
    save_adapter(model, folder)
    torch.save({"weights": get_peft_model_state_dict(model), "optimizer": optimizer.state_dict()}, folder / "state.part")
    (folder / "state.part").rename(folder / "state.pt")


def train(name, out, seed):
    stage = STAGES[name]
    tokenizer = AutoTokenizer.from_pretrained(BASE, revision=BASE_COMMIT)
    model = starting_model(stage, out, seed)
    policy = Scorer(model, tokenizer, ANSWER_CUE)
    reference = None
    if stage.lesson is lessons.agree_with_hint:
        reference = Scorer(starting_model(stage, out, seed).merge_and_unload(), tokenizer, ANSWER_CUE)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0, fused=True)
    checkpoints = out / f"{name}-steps"

    for step in range(resume(model, optimizer, checkpoints) + 1, stage.steps + 1):
        started = time.process_time()
        examples = stage.lesson(Random(f"{seed} {name} {step}"))
        loss, scores = step_loss(policy, reference, examples)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        share = min(1, step / WARMUP_STEPS, (stage.steps + 1 - step) / (stage.cooldown + 1))
        optimizer.param_groups[0]["lr"] = stage.learning_rate * share
        optimizer.step()
        optimizer.zero_grad()
        figures = {"loss": round(loss.item(), 4), "cpuSeconds": round(time.process_time() - started, 2)}
        print(json.dumps({"stage": name, "step": step, **figures, "right": tally(examples, scores)}), flush=True)
        if step % stage.save_every == 0:
            save_checkpoint(model, optimizer, checkpoints / f"checkpoint-{step}")
    save_adapter(model, out / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for adapters and checkpoints; training resumes from it")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    for stage_name in arguments.stages:
        train(stage_name, arguments.out, arguments.seed)
