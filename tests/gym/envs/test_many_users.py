import pickle

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute
from cases import masks, matrices
from setlearn_gym import USERS, InputError, user_targets
from setlearn_gym.envs.users.pairs import read_pairs
from setlearn_gym.wrappers import RecordRegret, vector


@given(matrices(), st.sampled_from(["mean", "f"]), st.floats(0.1, 0.9), st.booleans(), st.data())
def test_regret_equals_brute_force_and_draws_are_the_users(matrix, score, weight, batched, data):
    n, rules = matrix.shape[1], {"score": score, "recall_weight": weight}
    users, plays = data.draw(masks((3, n))), data.draw(masks((8, n)))
    game = {"users": users, "hypotheses": matrix, "horizon": 8, "feedback": "both"} | rules
    native = vector.RecordRegret(gym.make_vec(USERS, 2, **game))
    env = native if batched else gym.make_vec(USERS, 2, "sync", wrappers=[RecordRegret], **game)
    (seen, _), expected = env.reset(seed=0), 0
    for play in plays:
        target = users[seen["user"][1]]
        expected += max(brute.score(member, target, **rules) for member in matrix)
        expected -= brute.score(play, target, **rules)
        seen, rewards, _, _, info = env.step([play, play])
        own = {key: part[1] for key, part in seen.items()}
        assert np.append(target, not target.any())[own["recall_item"]]
        assert np.append(target, 2)[own["precision_item"]] == own["precision_label"]
        assert rewards[1] == pytest.approx(native.unwrapped.task.implied_reward(play, own))
        assert info["regret"][1] == pytest.approx(float(expected))


def test_the_seed_fixes_the_order_of_the_users_which_is_uniform():
    def order(action):
        env = gym.make(USERS, users=4, n_items=3)
        env.reset(seed=0)
        return [env.step(action)[0]["user"] for _ in range(2000)]

    assert order([0, 0, 0]) == order([1, 0, 1])
    assert np.bincount(order([0, 0, 0])) == pytest.approx([500] * 4, abs=80)


def test_users_share_types_and_noise_flips_each_ones_items():
    env = gym.make(USERS, users=500, types=3, n_items=40).unwrapped
    env.reset(seed=0)
    assert len(np.unique(env.truth.targets[0], axis=0)) == 3
    env = gym.make(USERS, users=np.zeros((500, 40)), noise=0.1).unwrapped
    env.reset(seed=0)
    assert env.truth.targets.mean() == pytest.approx(0.1, abs=0.01)


def test_no_target_can_be_reached_from_the_task():
    one, other = (gym.make(USERS, users=rows).unwrapped.task for rows in (np.eye(3), 1 - np.eye(3)))
    assert pickle.dumps(one) == pickle.dumps(other)


def test_the_picture_is_of_the_last_user():
    env = gym.make(USERS, users=1, n_items=3, feedback="both", render_mode="ansi")
    env.reset(options={"target": [[1, 0, 0]]})
    env.step([0, 1, 0])
    lines = ["round 1 of 2000, user 0 of 1", "target #..", "play   .#.", "seen 1 +..", "seen 0 .-."]
    assert env.render().splitlines() == lines


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"users": 0}, "users must be a whole number"),
        ({"users": [0, 1]}, "users must be a 0/1 matrix"),
        ({"users": [[0, 2]]}, r"users\[0, 1\] must be 0 or 1"),
        ({"users": [[0, 1]], "types": 2}, "types applies to a number of users"),
        ({"users": [[0, 1]], "n_items": 3}, "n_items must be 2, the width of users"),
        ({"users": [[0, 1]], "hypotheses": [[0, 1, 1]]}, "users has 2 items, but hypotheses has 3"),
        ({"types": 0}, "types must be a whole number"),
        ({"users": 10**6, "n_items": 1000}, "users x n_items is 1,000,000,000, past the limit"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        gym.make(USERS, **arguments)


PAIRS = [[1, 0, 1], [0, 1, 0]]  # user 9 likes the items 1 and 30, and user 10 likes 4


@pytest.mark.parametrize(
    "text",
    [
        "user,item\n9,1\n10,4\n9,30\n9,30\n",
        "9,1\n10,4\n9,30",
        "\ufeffLikes of May\n\nUser ID;Film\r\n9;1\r\n\r\n;\r\n 10 ; 4\r\n9;30\r\n",
        "ITEM\tUSER\n1\t9\n4\t10\n30\t9\n",
        "customer,product\nc1,p1\nc2,p2\nc1,p3\n",
        "al,fig\nbo,kiwi\nal,plum\n",
        "user,item\n1.200,1\n800,4\n1.200,30\n",
        "user,item,\nNA,07,\nnull,7,\nNA,8,\n",
        "user,item\ne\u0301a,1\n\u00e9b,2\n\u00e9a,3\n",
    ],
)
def test_a_file_of_pairs_as_people_save_it(text, tmp_path):
    (tmp_path / "p.csv").write_bytes(text.encode())
    assert read_pairs(tmp_path / "p.csv").tolist() == PAIRS


@pytest.mark.parametrize(
    ("users", "message"),
    [
        ("al Al bo", "'al', 'Al' differ only in spelling"),
        ("1 2 #N/A", "'#N/A' stand among numbers"),
    ],
)
def test_names_that_may_be_slips_are_refused_unless_they_are_declared(users, message, tmp_path):
    (tmp_path / "p.csv").write_text("user,item\n" + "".join(f"{u},1\n" for u in users.split()))
    with pytest.raises(InputError, match=f"{message}.* --types user=category"):
        read_pairs(tmp_path / "p.csv")
    assert read_pairs(tmp_path / "p.csv", types={"user": "category"}).shape == (3, 1)


def test_a_column_that_may_say_which_pairs_count_is_refused(setlearn):
    pairs = pd.DataFrame({"user": [9, 10, 9], "item": [1, 4, 30]})
    pairs.assign(day=["2024-01-05", "2024-01-06", "2024-02-01"]).to_csv("p.csv", index=False)
    assert read_pairs("p.csv").tolist() == PAIRS
    pairs.assign(Liked=[1, 0, 1]).to_csv("p.csv", index=False)
    words = f"compare {USERS} --set users=p.csv --horizon 5 --seeds 1 --agents nothing".split()
    assert "'liked' may say which pairs count" in setlearn(*words).stderr
    assert setlearn(*words, "--drop", "Liked").returncode == 0


@pytest.mark.parametrize(("user", "item"), [("user", "item"), ("v1", "v2")])
def test_the_attributes_of_an_arff_file_are_its_header(user, item, tmp_path):
    head = f"@relation r\n@attribute {user} {{al,bo}}\n@attribute {item} integer\n@data\n"
    (tmp_path / "p.arff").write_text(head + "al,1\nbo,4\nal,30\n")
    assert read_pairs(tmp_path / "p.arff").tolist() == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "# user item stars\n9 1 5\n10 4 5\n9 30 2\n",
        "# Ratings\n# user item stars\n9\t1\t5\n10\t4\t5\n9\t30\t2\n",
        "# user\titem\tstars\n9\t1\t5\n10\t4\t5\n9\t30\t2\n",
        "# user item\n9 1\n10 4\n9 30\n",
        "# user item\n1 9 1\n2 10 4\n3 9 30\n",
        "#,user,item,note\n1,9,1,\n2,10,4,\n3,9,30,\n",
    ],
)
def test_a_hash_before_the_header_is_a_column_only_if_it_has_cells(text, tmp_path):
    (tmp_path / "p.txt").write_text(text)
    assert read_pairs(tmp_path / "p.txt", drop=["stars"] * ("stars" in text)).tolist() == PAIRS


def test_the_names_of_parquet_columns_are_no_pair(tmp_path):
    pd.DataFrame({"0": [9, 10, 9], "1": [1, 4, 30]}).to_parquet(tmp_path / "p.parquet")
    assert read_pairs(tmp_path / "p.parquet").tolist() == PAIRS


def test_other_formats_and_further_columns(tmp_path):
    frame = pd.DataFrame({"stars": 5, "item_id": [1, 4, 30], "UserId": [9, 10, 9]})
    assert user_targets(frame, user="UserId", item="item_id").tolist() == PAIRS
    for name, save in (
        ("p.csv", frame.to_csv),
        ("p.xlsx", frame.to_excel),
        ("p.pq", frame.to_parquet),
    ):
        save(tmp_path / name, index=False)
        assert read_pairs(tmp_path / name).tolist() == PAIRS
    with pytest.raises(InputError, match="user must be its own column among stars, item_id"):
        user_targets(frame)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,what\nal,fig\n", "could be a header or a pair"),
        ("a,b,c\n1,2,3\n", "it needs two columns"),
        ("user,item\n1,2\n\n3,\n", "'item' is empty in row 4"),
        ("user,item\n1,2\n3,4,5\n", "row 3 has more cells than the header's 2"),
        ("user,item\n", "a header, but no pairs"),
        ("", "the file is empty"),
    ],
)
def test_an_unclear_file_is_named(text, message, tmp_path):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=f"p.csv.*{message}"):
        read_pairs(tmp_path / "p.csv")
