"""Answers the prompts of exported trials with transformers in BF16: one batch for each arm, with its prefix shared.

It has two advantages over a real experiment: all prompts are known at the start, and so is how long to decode.
"""
import copy
import json
import os
import sys
from collections import defaultdict

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

folder, threads = sys.argv[1:]
torch.set_num_threads(int(threads))
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)

arms = defaultdict(dict)
for trial in map(json.loads, sys.stdin):
    if trial.get("replyTokens") is not None and not any(trial["prompt"] in asked for asked in arms.values()):
        arms[trial["arm"]][trial["prompt"]] = trial["replyTokens"]

caches = {}
with torch.inference_mode():
    for arm, asked in arms.items():
        prompts = tokenizer(list(asked), add_special_tokens=False).input_ids
        prefix = tuple(os.path.commonprefix([prompt[:-1] for prompt in prompts]))
        if prefix not in caches:
            caches[prefix] = model(torch.tensor([prefix]), logits_to_keep=1).past_key_values
        cache = copy.deepcopy(caches[prefix])
        cache.batch_repeat_interleave(len(prompts))
        longest, shared = max(map(len, prompts)), len(prefix)
        tokens = [[*prefix, *[0] * (longest - len(prompt)), *prompt[shared:]] for prompt in prompts]
        mask = [[1] * shared + [0] * (longest - len(prompt)) + [1] * (len(prompt) - shared) for prompt in prompts]
        replies = model.generate(
            torch.tensor(tokens),
            attention_mask=torch.tensor(mask),
            past_key_values=cache,
            max_new_tokens=max(1, *asked.values()),
            do_sample=False,
            pad_token_id=tokenizer.eos_token_id,
        )
        print(json.dumps({"arm": arm, "replies": tokenizer.batch_decode(replies[:, longest:])}), flush=True)
