import ptv_cases
import test_ranks

pytestmark = test_ranks.pytestmark


def test_the_tracker_of_a_table_runs_again_after_one_rank_has_aborted_it(tmp_path):
    ptv_cases.write(test_ranks.FRAMES, table := str(tmp_path / "particles.csv"))
    done = test_ranks.run("pvbatch", "-n", 2, "--symmetric", test_ranks.SCRIPTS / "abort.py", table)
    assert done.stdout.startswith("Aborted and then Made ") and "on 2 ranks" in done.stdout
