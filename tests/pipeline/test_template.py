import subprocess

from wordpin.pipeline.project.template import follow_upgrade, pipeline_files, remember_origin


def test_an_old_project_stops_rewriting_line_ends_and_keeps_its_own_rules(tmp_path, capsys):
    project, corpus = tmp_path / "project", b"text\r\nOne line.\r\n"
    remember_origin(project, pipeline_files())
    (project / ".gitattributes").write_text("* text=auto eol=lf\n*.png binary\n")
    (project / "corpus.csv").write_bytes(corpus)
    (project / "params.yaml").write_bytes(b"active: []\r\n")

    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=project, capture_output=True, check=True).stdout

    git("init")
    git("add", ".")
    assert git("show", ":corpus.csv") != corpus
    follow_upgrade(project)
    follow_upgrade(project)
    assert capsys.readouterr().err.count("git add --renormalize .") == 1
    git("add", "--renormalize", ".")
    assert (git("show", ":corpus.csv"), git("show", ":params.yaml")) == (corpus, b"active: []\n")
    assert (project / ".gitattributes").read_text().endswith("*.png binary\n")
