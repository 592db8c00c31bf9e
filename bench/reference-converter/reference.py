"""The Python half of reference-converter.ts: what transformers and llama.cpp's converter make of each checkpoint."""

import json
import re
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

DTYPES = {"BF16": torch.bfloat16, "F16": torch.float16}


def add_random_weights(folder, dtype):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder))
    for name, values in model.named_parameters():
        values.normal_(0 if "gemma" in model.config.model_type else 1, 0.2) if "norm" in name else values.normal_(0, values.shape[-1] ** -0.5)
    with tempfile.TemporaryDirectory() as saved:
        model.to(DTYPES[dtype]).save_pretrained(saved, max_shard_size="100KB")
        for file in Path(saved).glob("model*"):
            shutil.move(file, folder)


def save_again(source, folder):
    AutoModelForCausalLM.from_pretrained(source).save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)


def own_tokens(folder, texts):
    if (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
    # As transformers 4's slow tokenizer in legacy mode: SentencePiece gets each stretch between added tokens.
    processor = SentencePieceProcessor(str(folder / "tokenizer.model"))
    declared = json.loads((folder / "tokenizer_config.json").read_text()).get("added_tokens_decoder", {})
    added = {"<s>": 1, "</s>": 2} | {token["content"]: int(id) for id, token in declared.items()}
    stretches = re.compile(f"({'|'.join(map(re.escape, added))})").split
    encode = lambda part: [added[part]] if part in added else processor.encode(part)
    return [[id for part in stretches(text) for id in encode(part)] for text in texts]


def write_pieces(model, target):
    processor = SentencePieceProcessor(model)
    kinds = {2: processor.IsUnknown, 3: processor.IsControl, 6: processor.IsByte}
    pieces = [
        {
            "text": processor.IdToPiece(id),
            "score": processor.GetScore(id),
            "type": next((kind for kind, test in kinds.items() if test(id)), 1),
        }
        for id in range(processor.vocab_size())
    ]
    Path(target).write_text(json.dumps(pieces))


def run(job):
    sys.path.insert(0, job["source"])
    for case in job["cases"]:
        folder = Path(case["folder"])
        if "dtype" in case:
            add_random_weights(folder, case["dtype"])
        if "savedFrom" in case:
            save_again(case["savedFrom"], folder)
        for quant in job["quants"]:
            sys.argv = ["convert", str(folder), "--outtype", quant.lower(), "--outfile", f"{case['output']}.{quant}.gguf"]
            runpy.run_path(f"{job['source']}/convert_hf_to_gguf.py", run_name="__main__")
        model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        logits = model(torch.tensor([job["tokens"]])).logits[0, -1].tolist()
        results = {"logits": logits, "tokens": own_tokens(folder, case["prompts"])}
        Path(f"{case['output']}.json").write_text(json.dumps(results))


torch.set_num_threads(1)
torch.set_grad_enabled(False)
if sys.argv[1] == "pieces":
    write_pieces(*sys.argv[2:])
else:
    run(json.loads(Path(sys.argv[1]).read_text()))
