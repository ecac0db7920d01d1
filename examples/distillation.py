"""Distil two teachers into small recurrent networks, and see where the students fail.

It needs torch. As it is, it takes some seconds and learns little. With `--full` it takes some
minutes, and gives the figures of docs/theory-against-rl.md.
"""

import sys
from pathlib import Path

import torch
from torch import nn

from setlearn_agents import Guarded, PolicyAgent, compare, rollouts

APPLES = "AppleTasting-v0"
GAME = {"hypotheses": "thresholds", "n_items": 16, "horizon": 50}
MIXTURE = GAME | {
    "hypotheses": "intervals",
    "targets": ["thresholds", "intervals"],
    "noise": (0, 0.2),
}
LESSONS = {"bayes student": ("bayes", GAME), "mixture student": ("posterior", MIXTURE)}
FIRST_SEED = 1_000_000  # of the lessons, so that no student is scored on an episode that it saw


class Student(nn.Module):
    """It reads the item on offer and the last label, and remembers the rest."""

    def __init__(self, width=64):
        super().__init__()
        self.reader = nn.Sequential(nn.Linear(GAME["n_items"] + 3, width), nn.ReLU())
        self.memory = nn.GRU(width, width, batch_first=True)
        self.head = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 2))

    def forward(self, observations, state=None):
        seen = self.reader(torch.as_tensor(observations, dtype=torch.float32))
        remembered, state = self.memory(seen, state)
        return self.head(torch.cat([seen, remembered], dim=2)), state

    @torch.no_grad()
    def policy(self, observations, state):
        """One round of a batch of episodes."""
        logits, state = self(observations[:, None], state)
        return logits[:, 0].softmax(dim=1), state


def distil(teacher, tasks, episodes, updates):
    """Record the teacher, and train a student to predict its actions."""
    seeds = range(FIRST_SEED, FIRST_SEED + episodes)
    lessons = rollouts(APPLES, teacher, seeds, wrappers=["FlattenObservation"], **tasks)
    observations = torch.tensor(lessons.observations, dtype=torch.float32)
    actions = torch.tensor(lessons.actions)

    torch.manual_seed(0)
    student = Student()
    optimizer = torch.optim.Adam(student.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=updates)
    for _ in range(updates):
        batch = torch.randint(episodes, (64,))
        logits, _ = student(observations[batch])
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), actions[batch].flatten())
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1)
        optimizer.step()
        schedule.step()
    steps = lessons.actions.size
    return PolicyAgent(student.policy, wrappers=["FlattenObservation"], training_steps=steps)


def in_distribution(students, seeds):
    """Each student beside its teacher, on the tasks that it was trained for."""
    return [
        compare(APPLES, {name: students[name], teacher: teacher}, seeds, **tasks)
        for name, (teacher, tasks) in LESSONS.items()
    ]


def out_of_distribution(students, seeds):
    """The students do not know which class it is. `posterior` and `version-space` are told."""
    agents = students | {"posterior": "posterior", "version-space": "version-space"}
    sweep = {"hypotheses": ["thresholds", "intervals", "sparse:2"], "noise": [0, 0.3]}
    return compare(APPLES, agents, seeds, n_items=16, horizon=50, sweep=sweep)


def worst_cases(students, seeds, episodes):
    """Each student alone, and in the coin shield."""
    agents = students | {
        f"{name}, shielded": Guarded(student, realizable=True, randomized=True)
        for name, student in students.items()
    }
    return compare(APPLES, agents, seeds, worst="realizable", worst_episodes=episodes, **GAME)


def main(full):
    torch.set_num_threads(1)  # so small a network is no faster on more
    episodes, updates = (20_000, 3000) if full else (200, 30)
    seeds, searched = (1000, 2000) if full else (10, 10)
    students = {
        name: distil(teacher, tasks, episodes, updates)
        for name, (teacher, tasks) in LESSONS.items()
    }
    shifted = out_of_distribution(students, seeds)
    for study in (*in_distribution(students, seeds), worst_cases(students, seeds, searched)):
        print(study)
    table = shifted.to_latex("grid")
    Path("distillation.tex").write_text(table, encoding="utf-8")
    print(table)


if __name__ == "__main__":
    main(full="--full" in sys.argv)
