from xml.etree import ElementTree

from flask import render_template

from tests.web.visits import problem, words
from worldboard.store.identity import accounts
from worldboard.store.leaderboards import boards
from worldboard.store.submitting import status
from worldboard.store.versions import benchmarks, lifecycle


def badge(client, id, query=""):
    response = client.get(f"/api/v1/submissions/{id}/badge.svg{query}")
    assert response.mimetype == "image/svg+xml"
    return [each.text for each in ElementTree.fromstring(response.data).iterfind(".//{*}text")]


def citation(client, id, query=""):
    return client.get(f"/api/v1/submissions/{id}/citation{query}").json


def test_a_rank_is_only_ever_a_range_and_stays_on_its_version(client, stage):
    id = stage.scored("mine", 0.6)
    assert "rank" not in badge(client, id)[2]
    stage.scored("close", 0.5)
    stage.publish("maze", runs=2)
    version, name, figures = badge(client, id)
    assert (version, name) == ("maze v1", "mine")
    assert figures.startswith("0.600 [") and figures.endswith("rank 1\N{EN DASH}2 of 2")
    cited = citation(client, id)
    assert cited["text"].endswith(cited["url"]) and "rank 1--2 of 2" in cited["bibtex"]
    assert cited["text"] in words(client.get(f"/submissions/{id}/citation"))
    assert client.get(f"/api/v1/submissions/{id}/citation.bib").text == cited["bibtex"]

    stage.finish(stage.submit("mine", number=1), 0.9)
    assert badge(client, id)[2].startswith("0.600") and "rank" not in citation(client, id)["text"]
    assert "Score 0.600" in words(client.get(cited["url"]))


def test_names_are_text_to_tex_xml_and_spreadsheets(client, stage):
    id = stage.scored("<script>}\\x 5%_&\uffff", user="=1+1 and $#")
    assert badge(client, id)[1] == "<script>}\\x 5%_&\N{REPLACEMENT CHARACTER}"
    bibtex = citation(client, id)["bibtex"]
    assert r"author = {{=1+1 and \$\#}}," in bibtex
    assert r"\textless{}script\textgreater{}\textbraceright{}\textbackslash{}x 5\%\_\&" in bibtex
    assert bibtex.count("{") == bibtex.count("}")
    assert r"title = {{{}\textless" in bibtex
    accented = citation(client, stage.scored(user="Müller"))["bibtex"]
    assert r"author = {{\relax M{\"{u}}ller}}," in accented
    assert ",=" not in client.get(f"/api/v1/submissions/{id}/citation.csv").text
    assert "<script>" not in client.get(f"/submissions/{id}/citation").text


def test_only_what_is_scored_and_public_is_cited(app, client, stage):
    public, withdrawn = stage.scored(), stage.scored("gone")
    private = stage.finish(stage.submit("secret", private=True))
    team = stage.bearer()
    client.post(f"/api/v1/submissions/{withdrawn}/withdraw", headers=team)

    def section(id):
        account = accounts.ensure(stage.site, "ada")
        submission = status.get(stage.site, id, account)
        context = {"benchmark": benchmarks.get(stage.site, "maze"), "submission": submission}
        with app.test_request_context():
            return render_template("_cite.html", entry=boards.entry_of(stage.site, id), **context)

    assert "@misc{" in section(public)
    problem(client.get(f"/api/v1/submissions/{private}/badge.svg"), 404)
    for id in (withdrawn, private, stage.submit()):
        problem(client.get(f"/api/v1/submissions/{id}/badge.svg", headers=team), 409)
        assert not section(id).strip()


def test_a_final_standing_is_cited_only_after_closing(client, stage):
    stage.publish("maze", sealed=True)
    bettered = stage.scored(score=lambda episode: 1.0 if episode.split == "private" else 0.5)
    id = stage.scored(score=lambda episode: 0.125 if episode.split == "private" else 0.75)
    for form in ("citation", "citation.bib", "citation.csv", "badge.svg"):
        problem(client.get(f"/api/v1/submissions/{id}/{form}?sealed=true"), 403)
    lifecycle.close(stage.site, "maze", 2)
    version, _, figures = badge(client, id, "?sealed=true")
    assert (version, figures[:5]) == ("maze v2 (final standings)", "0.125")
    page = words(client.get(citation(client, id, "?sealed=true")["url"]))
    assert "Sealed score 0.125" in page and "Final rank 1" in page
    assert "Final rank" not in words(client.get(f"/submissions/{bettered}"))
    assert badge(client, id)[2].startswith("0.750")
    problem(client.get(f"/api/v1/submissions/{bettered}/badge.svg?sealed=true"), 409)
    for page in ("", "/citation"):
        assert "citation?sealed=true" in client.get(f"/submissions/{id}{page}").text
        assert "citation?sealed=true" not in client.get(f"/submissions/{bettered}{page}").text
