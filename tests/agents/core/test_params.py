import numpy as np
import pytest

import setlearn_agents
from players import build, every_agent, game
from setlearn_agents import APRIL, Agent, Pretrained, run_episode
from setlearn_agents.algorithms.sets.pretrained import Network
from setlearn_agents.rl import OnlineLearner
from setlearn_gym import InputError

pytestmark = pytest.mark.filterwarnings("ignore:stage 1 of APRIL")


@every_agent
def test_the_parameters_of_an_agent_that_has_played_make_a_fresh_twin(name, env_id):
    env, agent = game(name, env_id), build(name)
    before, curve = repr(agent), run_episode(env, agent, 0).regret_curve
    twin = type(agent)(**agent.get_params())
    assert not hasattr(twin, "task")
    assert np.array_equal(run_episode(env, twin, 0).regret_curve, curve)
    assert repr(agent) == repr(twin) == before
    assert before == f"{type(agent).__name__}()" or name.startswith("repeat")


@pytest.mark.parametrize(
    "call",
    [
        "APRIL(constant=4)",
        "APRILSearch(delta=0.1, repair=False)",
        "APRILPrinted(alpha=0.5)",
        "EXP4ATCover(eta=0.25, exact=False)",
        "SOA(exact=True)",
        "ConstrainedSOA(width=2)",
        "Conversion(width=3, exact=False)",
        "Conversion(learner=SOALearner())",
        "FullInformation(learner=ConstrainedSOALearner(width=1))",
        "SOAReduction(learner=SOALearner(exact=False))",
        "OptimisticLogistic(optimism=0, forgetting=0.001)",
        "Greedy(warm_up=5)",
        "Pretrained(action=[1.0, 0.0, 2.0, 0.5])",
        "PerUser(agent='min-consistent')",
        "PerUser(agent=APRIL(delta=0.5))",
        "AgentWrapper(agent=Repeat(agent=Census()))",
        "OnlineLearner(name='ppo', view='bandit', n_steps=4)",
    ],
)
def test_repr_is_the_call_that_made_it(call):
    agent = eval(call, vars(setlearn_agents) | {"OnlineLearner": OnlineLearner})
    assert repr(agent) == repr(type(agent)(**agent.get_params())) == call


def test_every_argument_is_given_with_its_default():
    assert APRIL(0.5).get_params() == {
        "alpha": 0.5,
        "delta": 0.05,
        "constant": 0.25,
        "repair": True,
    }


def test_a_twin_has_the_weights_of_a_file():
    agent = Pretrained(Network([np.ones((4, 11))], 7).to_bytes())
    assert Pretrained(**agent.get_params()).training_steps == 7
    assert repr(agent).endswith(" bytes>)")


def test_an_argument_that_is_not_kept_is_named_and_repr_still_works():
    class Forgetful(Agent):
        def __init__(self, rate):
            self.step = rate

        def act(self, observation):
            return 0

    assert repr(Forgetful(1)) == "Forgetful(...)"
    with pytest.raises(InputError, match="Forgetful does not keep its argument 'rate'"):
        Forgetful(1).get_params()
