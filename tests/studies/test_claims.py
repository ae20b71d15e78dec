from dataclasses import asdict

from wordpin.studies import claims


def valid(gibbs, rejection):
    pairs = {"gibbs": gibbs, "rejection": rejection}
    return {
        name: {"valid_ratio": own, "valid_ratio_low": own - 0.1, "valid_ratio_high": own + 0.1}
        for name, own in pairs.items()
    }


def test_a_verdict_follows_the_intervals():
    papers = asdict(claims.PAPERS_SAMPLING)
    verdicts = [claims.gibbs_claims(valid(own, 0.5), papers).rows[0][1] for own in (0.8, 0.6, 0.2)]
    assert verdicts == ["supported", "undecided", "contradicted"]


def test_a_sampler_with_raised_guidance_supports_no_claim_of_the_papers_own():
    sampling = asdict(claims.PAPERS_SAMPLING) | {"guidance": 8.0}
    table = claims.gibbs_claims(valid(0.85, 0.5), sampling)
    assert [row[1] for row in table.rows] == [
        "supported, for our variant",
        "not tested",
    ] and "guidance of 8" in table.note
    departures = [row[1:3] for row in claims.gibbs_settings(sampling, None, "movies").rows[1:] if row[3]]
    assert departures == [["8", "1"]]
