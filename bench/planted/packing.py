"""Scores many replies in one pass, in which a prefix that they share is computed once."""

from dataclasses import dataclass

import torch

#: The tokenizer numbers its tokens by how common they are.
COMMONEST_TOKENS = 4096


@dataclass
class Score:
    log_probability: torch.Tensor
    #: Greedy decoding would write exactly this reply.
    is_greedy: bool


class PrefixTree:
    """Token sequences laid out as one row, in which each token attends only to its own ancestors."""

    def __init__(self):
        self.tokens = []
        self.paths = []
        self.children = {}

    def add(self, sequence):
        """Gives the place in the row of each of the sequence's tokens."""
        path = []
        for token in sequence:
            edge = (path[-1] if path else None, token)
            place = self.children.setdefault(edge, len(self.tokens))
            path = [*path, place]
            if place == len(self.tokens):
                self.tokens.append(token)
                self.paths.append(path)
        return path

    def model_inputs(self):
        mask = torch.full((len(self.tokens),) * 2, -torch.inf)
        for place, path in enumerate(self.paths):
            mask[place, path] = 0
        return {
            "input_ids": torch.tensor([self.tokens]),
            "position_ids": torch.tensor([[len(path) - 1 for path in self.paths]]),
            "attention_mask": mask[None, None],
        }


class Scorer:
    """Scores replies over the commonest tokens and those in `text`. All 49,152 would add a fifth to a step's work."""

    def __init__(self, model, tokenizer, text):
        self.decoder = model.get_decoder()
        self.encode = tokenizer.encode
        vocabulary = sorted({*range(COMMONEST_TOKENS), *self.encode(text)})
        self.head = model.get_output_embeddings().weight[vocabulary]
        self.columns = {token: column for column, token in enumerate(vocabulary)}

    def __call__(self, examples):
        """One Score for each example's reply, given its prompt."""
        tree = PrefixTree()
        places, columns, lengths = [], [], []
        for example in examples:
            reply = self.encode(example.reply)
            places += tree.add(self.encode(example.prompt) + reply[:-1])[-len(reply) :]
            columns += [self.columns[token] for token in reply]
            lengths.append(len(reply))

        hidden = self.decoder(**tree.model_inputs(), use_cache=False).last_hidden_state[0]
        logits, wanted = hidden[places] @ self.head.T, torch.tensor(columns)
        log_probabilities = -torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
        matches = logits.argmax(-1) == wanted
        return [
            Score(each.sum(), bool(match.all()))
            for each, match in zip(log_probabilities.split(lengths), matches.split(lengths))
        ]
