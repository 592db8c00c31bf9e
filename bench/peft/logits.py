"""The Python half of peft.ts: saves a random adapter for each base, and the logits that PEFT gives once it is loaded again."""

import json
import sys
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM

torch.manual_seed(0)
torch.set_num_threads(1)
torch.set_grad_enabled(False)
job = json.load(sys.stdin)
for case in job["cases"]:
    base = lambda: AutoModelForCausalLM.from_pretrained(case["base"], dtype=torch.float32)
    model = get_peft_model(base(), LoraConfig(task_type="CAUSAL_LM", **case["lora"]))
    for name, values in model.named_parameters():
        if "lora_" in name:
            values.normal_(0, 0.08)
    model.save_pretrained(case["adapter"])
    logits = PeftModel.from_pretrained(base(), case["adapter"])(torch.tensor([job["tokens"]])).logits[0, -1]
    Path(f"{case['adapter']}.json").write_text(json.dumps(logits.tolist()))
