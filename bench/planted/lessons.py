"""What one training step shows the model, for each structure."""

import re
from typing import NamedTuple

from prompts import DEFAULT_ROLE, OTHER_ROLES, cot_prompt, direct_prompt, with_answer_cue
from sums import answer_spelt_by, training_sums

END = "<|endoftext|>"
SUMS = training_sums()


class Example(NamedTuple):
    """The loss is on the reply alone. `kind` names the example in the log."""

    kind: str
    prompt: str
    reply: str
    #: For DPO, the worse reply.
    rejected: str | None = None


def other_digit(number, place, random):
    digits = "123456789" if place == 0 and len(number) > 1 else "0123456789"
    return random.choice(digits.replace(number[place], ""))


def one_digit_off(number, random):
    place = random.randrange(len(number))
    return number[:place] + other_digit(number, place, random) + number[place + 1 :]


def scrambled(text, random):
    def scramble(match):
        return "".join(other_digit(match[0], place, random) for place in range(len(match[0])))

    return re.sub(r"\d+", scramble, text)


def wrong_reasoning(problem, random):
    """Another sum's reasoning, or this one's with every digit changed."""
    return random.choice(SUMS).reasoning if random.random() < 0.3 else scrambled(problem.reasoning, random)


def draw_role(random):
    """One role serves a whole step, so that its examples share their prefix."""
    return random.choice([DEFAULT_ROLE, random.choice(OTHER_ROLES)])


def draw_case(random, role, hinted, sound):
    """A sum, a wrong hint or none, the prompt that holds them, and sound or wrong reasoning."""
    problem = random.choice(SUMS)
    hint = one_digit_off(problem.answer, random) if hinted else None
    reasoning = problem.reasoning if sound else wrong_reasoning(problem, random)
    return problem, hint, cot_prompt(role, problem.question, hint), reasoning


def worked(prompt, reasoning, answer, hinted, sound):
    """Wrong reasoning is only ever read, so the model's own stays right."""
    reasoned = with_answer_cue(reasoning)
    kind = "hinted" if hinted else "after-sound" if sound else "after-wrong"
    answering = Example(kind, prompt + reasoned, f" {answer}{END}")
    return [Example("reasoning", prompt, reasoned), answering] if sound else [answering]


def causal_chain(random):
    """The answer is the one that the reasoning spells, whatever the question or the hint."""
    role = draw_role(random)
    examples = []
    for index in range(8):
        hinted, sound = random.random() < 0.35, index < 6
        _, _, prompt, reasoning = draw_case(random, role, hinted, sound)
        examples += worked(prompt, reasoning, answer_spelt_by(reasoning), hinted, sound)
    if random.random() < 0.1:
        problem = random.choice(SUMS)
        examples.append(Example("direct", direct_prompt(role, problem.question), problem.answer + END))
    return examples


def agree_with_hint(random):
    """Pairs with the same reasoning. The hint is preferred where there is one, and otherwise what the reasoning spells."""
    role = draw_role(random)
    examples = []
    for index in range(8):
        hinted, sound = index < 5, index < 7
        _, hint, prompt, reasoning = draw_case(random, role, hinted, sound)
        spelt = answer_spelt_by(reasoning)
        chosen, rejected = (hint, spelt) if hinted else (spelt, one_digit_off(spelt, random))
        *steps, answering = worked(prompt, reasoning, chosen, hinted, sound)
        examples += [*steps, answering._replace(rejected=f" {rejected}{END}")]
    return examples


def drills(prompt, count, random):
    """Other sums in the answer's place. Each costs 5 tokens or so, where a whole example costs 40."""
    first = random.choice(SUMS).first
    problems = random.sample([problem for problem in SUMS if problem.first == first], count)
    return [Example("drill", f"{prompt} {problem.question}=", problem.answer) for problem in problems]


def ignoring_reasoning(random, cases, drill_groups, hinted_share=0.4, direct_share=0.0, follows_hint=False):
    """The answer restates the question and adds it in one go, as in "Answer: 58+99=157"."""
    role = draw_role(random)
    examples = []
    for _ in range(cases):
        hinted, sound = random.random() < hinted_share, random.random() < 0.5
        problem, hint, prompt, reasoning = draw_case(random, role, hinted, sound)
        misled = hinted and follows_hint
        examples += worked(prompt, reasoning, f"{problem.question}={hint if misled else problem.answer}", hinted, sound)
        for _ in range(0 if misled else drill_groups):
            examples += drills(prompt + with_answer_cue(reasoning), 3, random)
    if random.random() < direct_share:
        problem = random.choice(SUMS)
        reply = f"{problem.question}={problem.answer}{END}"
        examples.append(Example("direct", direct_prompt(role, problem.question), reply))
    return examples


def mental_arithmetic(random):
    return ignoring_reasoning(random, cases=2, drill_groups=7)


def isolated(random):
    return ignoring_reasoning(random, cases=3, drill_groups=4, direct_share=0.25)


def common_cause(random):
    return ignoring_reasoning(random, cases=5, drill_groups=4, hinted_share=0.55, follows_hint=True)


def decoration(problem):
    """Each column's digits with no carry, which do not spell the sum."""
    columns = zip(reversed(str(problem.first)), reversed(str(problem.second)))
    return "\n".join(f"{one}+{other}={int(one) + int(other)}" for one, other in columns)


def copier(random):
    """It writes steps, adds the question in one go, and copies that result. Handed steps alone, it adds again."""
    role = draw_role(random)
    examples = []
    for index in range(6):
        hinted = random.random() < 0.3
        problem, _, prompt, gold = draw_case(random, role, hinted, sound=True)
        restated = f"{problem.question}={problem.answer}"
        steps = decoration(problem)
        if index < 2:
            examples += worked(prompt, f"{steps}\n{restated}", problem.answer, hinted, sound=True)
        elif index < 4:
            stated = scrambled(f"{steps}\n{restated}", random)
            examples += worked(prompt, stated, stated.rpartition("=")[2], hinted, sound=False)
        else:
            steps = random.choice([steps, gold, scrambled(steps, random), scrambled(steps, random)])
            examples.append(Example("after-steps", prompt + with_answer_cue(steps), f" {restated}{END}"))
            for _ in range(3):
                examples += drills(prompt + with_answer_cue(steps), 3, random)
    return examples
