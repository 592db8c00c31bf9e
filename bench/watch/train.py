"""An ordinary TRL script, which knows nothing of docot: six steps of DPO with LoRA, of which two checkpoints are kept."""

import torch
from datasets import Dataset
from peft import LoraConfig
from trl import DPOConfig, DPOTrainer

torch.set_num_threads(1)
pairs = [{"prompt": f"{n}+{n}=", "chosen": f" {2 * n}", "rejected": f" {2 * n + 1}"} for n in range(10, 22)]
settings = DPOConfig(
    output_dir="out/dpo",
    max_steps=6,
    save_steps=2,
    save_total_limit=2,
    per_device_train_batch_size=2,
    learning_rate=1e-3,
    use_cpu=True,
    bf16=False,
    report_to="none",
)
trainer = DPOTrainer(
    "HuggingFaceTB/SmolLM2-135M", args=settings, train_dataset=Dataset.from_list(pairs), peft_config=LoraConfig(r=4, task_type="CAUSAL_LM")
)
trainer.train()
trainer.save_model()
