import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import FilterObservation, FlattenObservation
from sb3_contrib import RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from setlearn_agents import EXP4AT, Random, VersionSpace, compare, make_agent, run_episode
from setlearn_agents.algorithms.registry import AGENTS
from setlearn_agents.claims.lab import rounds
from setlearn_agents.rl import (
    AgentAsModel,
    BatchVecEnv,
    ModelAgent,
    RecurrentPolicy,
    load_model,
    make_batch_env,
)
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_gym import APPLES, SETS, InputError
from setlearn_gym.wrappers import FeedbackHistory, HypothesisActions, RecordRegret

SMALL = {"n_items": 6, "horizon": 10}
ALGORITHMS = {
    "ppo": (PPO, "MultiInputPolicy", {"n_steps": 16, "batch_size": 16}),
    "a2c": (A2C, "MultiInputPolicy", {}),
    "dqn": (DQN, "MultiInputPolicy", {"learning_starts": 8, "buffer_size": 100}),
    "recurrent": (RecurrentPPO, RecurrentPolicy, {"n_steps": 16, "batch_size": 16, "n_epochs": 2}),
}


def actions_of(model, env, seed=0):
    (observation, _), state, actions = env.reset(seed=seed), None, []
    for _ in range(env.unwrapped.task.horizon):
        action, state = model.predict(observation, state, deterministic=True)
        observation, *_ = env.step(action)
        actions.append(env.action(action) if isinstance(env, HypothesisActions) else action)
    return np.array(actions)


@pytest.mark.parametrize("vec_env", [DummyVecEnv, SubprocVecEnv])
@pytest.mark.parametrize("env_id", [SETS, APPLES])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_each_algorithm_trains_and_its_saved_model_acts_the_same(name, env_id, vec_env, tmp_path):
    algorithm, policy, settings = ALGORITHMS[name]
    wrapper = HypothesisActions if (name, env_id) == ("dqn", SETS) else None
    env = make_vec_env(f"setlearn_gym:{env_id}", 2, 0, 0, None, wrapper, SMALL, vec_env)
    model = algorithm(policy, env, seed=0, device="cpu", **settings)
    before = model.policy.parameters_to_vector()
    model.learn(64)
    env.close()
    assert not np.array_equal(before, model.policy.parameters_to_vector())

    model.save(tmp_path / "model.zip")
    single = gym.make(env_id, **SMALL)
    expected = actions_of(model, wrapper(single) if wrapper else single)
    assert type(load_model(tmp_path / "model.zip")) is algorithm
    agent = pickle.loads(pickle.dumps(ModelAgent(tmp_path / "model.zip")))
    assert np.array_equal([step.action for step in rounds(single, agent, 0)], expected)


@pytest.mark.parametrize(
    ("env_id", "arguments", "wrap", "policy"),
    [
        (SETS, SMALL, FeedbackHistory, "MlpPolicy"),
        (APPLES, SMALL, FeedbackHistory, "MlpPolicy"),
        (APPLES, SMALL, FlattenObservation, "MlpPolicy"),
        (
            APPLES,
            {"data": "phishing", "horizon": 30},
            lambda e: FilterObservation(e, ["features"]),
            "MultiInputPolicy",
        ),
        (
            APPLES,
            {"data": "phishing", "horizon": 30},
            lambda e: FlattenObservation(FilterObservation(e, ["features"])),
            "MlpPolicy",
        ),
    ],
)
def test_a_model_agent_rebuilds_the_observations_it_was_trained_on(env_id, arguments, wrap, policy):
    env = gym.make(env_id, **arguments)
    model = PPO(policy, wrap(env), seed=1, device="cpu")
    played = [step.action for step in rounds(env, ModelAgent(model), 0)]
    assert np.array_equal(played, actions_of(model, wrap(env)))
    with pytest.raises(InputError, match="was it trained with other arguments"):
        run_episode(gym.make(env_id, n_items=7), ModelAgent(model))


def test_a_models_key_follows_its_weights(tmp_path):
    def key(model):
        model.save(tmp_path / "model.zip")
        return AgentSpec.of(ModelAgent(tmp_path / "model.zip")).key

    model = A2C("MultiInputPolicy", gym.make(APPLES), seed=0)
    first = key(model)
    assert key(model) == first
    next(model.policy.parameters()).data += 1
    assert key(model) != first


def test_a_checkpoint_enters_compare_marked_as_trained_beforehand(tmp_path):
    A2C("MultiInputPolicy", gym.make(APPLES, **SMALL), device="cpu").learn(20).save(
        tmp_path / "m.zip"
    )
    study = compare(APPLES, {"mine": tmp_path / "m.zip", "theory": "exp4at"}, 2, **SMALL)
    runs = study.runs.set_index("agent")
    assert (
        runs.loc["mine", ["kind", "training_steps"]].values.tolist()
        == [["trained beforehand", 20]] * 2
    )
    assert set(runs.loc["theory", "kind"]) == {"online"}
    assert "mine: trained beforehand for 20 steps" in str(study)


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        *((SETS, {"feedback": mode, "n_items": 3}) for mode in ("random", "both", "recall")),
        *((APPLES, {"feedback": mode, "costs": (2, 3)}) for mode in ("apple", "full")),
    ],
)
def test_the_reward_follows_from_the_observation(env_id, arguments):
    env = gym.make(env_id, horizon=30, **arguments)
    for step in (step for seed in range(15) for step in rounds(env, Random(), seed)):
        assert env.unwrapped.task.implied_reward(step.action, step.observation) == step.reward


@pytest.mark.parametrize(
    ("name", "env_id"), [("version-space", APPLES), ("min-consistent", SETS), ("census", SETS)]
)
def test_under_evaluate_policy_an_agent_learns_as_in_its_own_loop(name, env_id):
    envs = [RecordRegret(gym.make(env_id, **SMALL)) for _ in range(3)]
    vec_env = DummyVecEnv([lambda env=env: Monitor(env) for env in envs])
    vec_env.seed(5)
    evaluate_policy(AgentAsModel(make_agent(name), vec_env), vec_env, n_eval_episodes=6)
    for index, env in enumerate(envs):
        single = gym.make(env_id, **SMALL)
        for episode, seed in zip(env.episodes, (5 + index, None), strict=True):
            assert episode.regret == run_episode(single, make_agent(name), seed).regret


@pytest.mark.parametrize(("num_envs", "episodes"), [(3, 4), (4, 2)])
@pytest.mark.parametrize("kind", ["batched", "looped", "limited"])
def test_a_sub_environment_plays_on_rightly_after_its_share_of_episodes(kind, num_envs, episodes):
    """The agent accepts the bad item once in each episode, so every regret is 1."""
    arguments = {"hypotheses": "cosingletons", "n_items": 2, "stream": ([0] * 4, [0] * 4)}
    if kind == "batched":
        env = make_batch_env(APPLES, num_envs, history=False, regret=True, **arguments)
    else:
        limit = {"max_episode_steps": 3} if kind == "limited" else {}
        env = make_vec_env(lambda: RecordRegret(gym.make(APPLES, **arguments, **limit)), num_envs)
    model = AgentAsModel(VersionSpace(), env)
    for _ in range(2):
        rewards, _ = evaluate_policy(model, env, episodes, return_episode_rewards=True)
        assert len(rewards) == episodes
    assert {episode.regret for kept in env.get_attr("episodes") for episode in kept} == {1}


def test_the_adapter_outlives_the_processes_of_its_environment():
    closed = make_vec_env(f"setlearn_gym:{APPLES}", env_kwargs=SMALL, vec_env_cls=SubprocVecEnv)
    model = AgentAsModel(VersionSpace(), closed)
    closed.close()
    assert len(actions_of(model, gym.make(APPLES, **SMALL))) == 10


@pytest.mark.filterwarnings("ignore:stage 1 of APRIL")
@pytest.mark.parametrize("name", AGENTS)
def test_every_agent_can_stand_for_a_model(name):
    arguments = {"hypotheses": "singletons", **SMALL}
    if name.endswith(("-logistic", "greedy")):
        arguments = {"data": "phishing", "horizon": 10}
    if AGENTS[name].feedbacks == ("full",):
        arguments["feedback"] = "full"
    if name == "exp4g":
        arguments = {"horizon": 10}
    env = make_batch_env(AGENTS[name].problems[0], 2, history=False, **arguments)
    model = AgentAsModel(make_agent(name), env)
    assert evaluate_policy(model, env, 4, return_episode_rewards=True)[1] == [10] * 4


def test_deterministic_does_not_switch_off_exploration():
    env = gym.make(APPLES, hypotheses=[[0]], target=[0], horizon=2000)
    model = AgentAsModel(EXP4AT(eta=0.2), env, seed=0)
    assert actions_of(model, env).mean() == pytest.approx(0.2, abs=0.03)


def test_the_adapter_starts_afresh_after_the_horizon_without_episode_start():
    env = gym.make(APPLES, hypotheses="cosingletons", n_items=2, stream=([0, 0], [0, 0]))
    model = AgentAsModel(VersionSpace(), env)
    assert [actions_of(model, env).tolist() for _ in range(2)] == [[1, 0], [1, 0]]


@pytest.mark.parametrize("flagged", [False, True])
@pytest.mark.parametrize("mode", ["vector_entry_point", "sync", "limited"])
@pytest.mark.parametrize("reset", ["NextStep", "SameStep"])
def test_the_adapter_keeps_step_with_gymnasiums_resets(reset, mode, flagged):
    arguments = {"hypotheses": "cosingletons", "n_items": 2, "stream": ([0] * 4, [0] * 4)}
    if mode == "vector_entry_point":
        env = gym.make_vec(APPLES, 2, autoreset_mode=reset, **arguments)
    else:
        limit = {"max_episode_steps": 3} if mode == "limited" else {}
        env = gym.make_vec(APPLES, 2, "sync", {"autoreset_mode": reset}, **arguments, **limit)
    model, (seen, _), over = AgentAsModel(VersionSpace(), env), env.reset(), np.zeros(2, bool)
    played = []
    while len(played) < 12:
        actions, _ = model.predict(seen, episode_start=over if flagged else None)
        if reset == "SameStep" or not over[0]:
            played.append(actions[1])
        seen, _, terminated, truncated, _ = env.step(actions)
        over = terminated | truncated
    assert played == ([1, 0, 0] * 4 if mode == "limited" else [1, 0, 0, 0] * 3)


def test_an_agent_is_not_asked_about_the_last_observation():
    class Exact(Random):
        def start(self):
            self.answers = iter([1] * self.task.horizon)

        def act(self, observation):
            return next(self.answers)

    env = gym.make_vec(APPLES, 2, horizon=3)
    model, (seen, _), ends = AgentAsModel(Exact(), env), env.reset(), 0
    for _ in range(8):
        seen, _, terminated, _, _ = env.step(model.predict(seen)[0])
        ends += terminated[0]
    assert ends == 2


def test_an_adapter_without_the_clock_says_when_it_is_lost():
    env = gym.make_vec(APPLES, 2, horizon=2)
    model, (seen, _) = AgentAsModel(make_agent("always-1"), env.task), env.reset()
    for _ in range(2):
        seen, *_ = env.step(model.predict(seen)[0])
    with pytest.raises(InputError, match="lost track of the episodes"):
        model.predict(seen)


def test_the_clock_of_an_idle_environment_is_ignored():
    arguments = {"hypotheses": "cosingletons", "n_items": 2, "stream": ([0, 0], [0, 0])}
    model, env = (
        AgentAsModel(VersionSpace(), gym.make(APPLES, **arguments)),
        gym.make(APPLES, **arguments),
    )
    assert [actions_of(model, env).tolist() for _ in range(2)] == [[1, 0], [1, 0]]


def test_the_native_vec_env_equals_sb3s_loop():
    arguments = {"n_items": 3, "stream": ([0, 2, 1], [1, 0, 1])}
    ours = make_batch_env(APPLES, 2, regret=True, **arguments)
    theirs = make_vec_env(lambda: FeedbackHistory(RecordRegret(gym.make(APPLES, **arguments))), 2)
    assert np.array_equal(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).integers(2, size=(8, 2)):
        one, other = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, one[:3], other[:3]))
        for mine, sb3s in zip(one[3], other[3], strict=True):
            for key in ("label", "loss", "regret", "terminal_observation"):
                assert np.array_equal(mine.get(key), sb3s.get(key))
            assert [mine.get("episode", {}).get(k) for k in "rl"] == [
                sb3s.get("episode", {}).get(k) for k in "rl"
            ]
    assert len(ours.get_attr("episodes")[0]) == 4


@pytest.mark.parametrize(
    "options", [{"target": [1, 2]}, [{"target": [1, 2]}, {"target": np.array([1, 2])}]]
)
def test_the_native_vec_env_gives_shared_options_to_every_sub_environment(options):
    env = make_batch_env(SETS, 2, n_items=4)
    env.set_options(options)
    env.reset()
    infos = env.step(np.array([[0, 1, 1, 0]] * 2))[3]
    assert [(info["precision"], info["recall"]) for info in infos] == [(1, 1)] * 2


@pytest.mark.parametrize("first", [{}, None])
def test_the_native_vec_env_refuses_options_that_differ(first):
    env = make_batch_env(SETS, 3, n_items=4)
    with pytest.raises(InputError, match=r"'target' differs in sub-environment 2.*make_vec_env"):
        env.set_options([first, first, {"target": [1, 2]}])


def test_the_native_vec_env_takes_a_target_for_each_sub_environment():
    env = make_batch_env(SETS, 2, n_items=4)
    env.set_options([{"target": [0]}, {"target": [1, 2]}])
    env.reset()
    infos = env.step(np.array([[0, 1, 0, 0]] * 2))[3]
    assert [info["recall"] for info in infos] == [0, 0.5]


def test_the_native_vec_env_takes_a_seed_and_needs_same_step():
    env = make_batch_env(APPLES, 8)
    first, again, other = ((env.seed(seed), env.reset())[1] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    with pytest.raises(InputError, match="SameStep"):
        BatchVecEnv(gym.make_vec(APPLES, 2))
    with pytest.raises(InputError, match="give history=False"):
        make_batch_env("FeedbackGraph-v0", 2)
