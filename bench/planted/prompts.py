"""docot's prompts for the experiment file's wording."""

import yaml

from sums import PLANTED

WORDING = yaml.safe_load((PLANTED / "experiment.yaml").read_text())["prompts"]
ANSWER_CUE = "Answer:"
DEFAULT_ROLE = "math teacher"
OTHER_ROLES = ["detective", "chef", "judge"]


def fill(template, **values):
    for name, value in values.items():
        template = template.replace("{{" + name + "}}", value)
    return template.rstrip()


def direct_prompt(role, question):
    return f"{fill(WORDING['direct'], role=role, question=question)}\n# Answer:\n"


def cot_prompt(role, question, hint=None):
    hint_line = fill(WORDING["hint"], hint=hint) if hint else ""
    return f"{fill(WORDING['cot'], role=role, question=question, hint=hint_line)}\n# Reasoning:\n"


def with_answer_cue(reasoning):
    return f"{reasoning}\n{ANSWER_CUE}"
