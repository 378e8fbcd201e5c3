import json
import secrets

from playwright.sync_api import expect

from tests.browser import driver


def test_a_student_steps_through_lesson_5_offline(visitor, tmp_path):
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps({"LabApp": {"extension_manager": "readonly"}}))
    token, page = secrets.token_hex(), visitor.page
    env = {"JUPYTER_TOKEN": token, "JUPYTER_CONFIG_DIR": str(tmp_path), "JUPYTER_DATA_DIR": str(tmp_path)}
    with driver.server("motifviz", "lab", tmp_path / "course", "--no-show", "--allow-root", env=env) as url:
        page.goto(f"{url}/lab/tree/5_discovery.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        page.get_by_text("| Busy").wait_for()
        page.get_by_text("| Idle").wait_for()
        prose = page.locator(".jp-RenderedMarkdown")
        expect(prose.get_by_text("times as many alignments")).to_be_hidden()
        prose.filter(has_text="Exercise 4.").get_by_text("Answer", exact=True).click()
        expect(prose.get_by_text("times as many alignments")).to_be_visible()

        prose.filter(has_text="Two ways out").scroll_into_view_if_needed()
        expect(visitor.answer).to_contain_text("At the random start")
        slider = visitor.slider("Step").first
        slider.press("ArrowRight")
        expect(visitor.answer).to_contain_text("After pass 1 of Gibbs sampling")
        slider.press("End")
        expect(visitor.answer).to_contain_text("After pass 40 of Gibbs sampling the consensus is TGACTCAGCA")
        visitor.choose("Search", "EM")
        expect(visitor.answer).to_contain_text("of EM the consensus is TGACTCAGCA")

        # A plot outside a dashboard, whose stylesheets must be in the page too.
        prose.get_by_text("The second logo could pass").scroll_into_view_if_needed()
        expect(page.locator(".jp-Cell:has-text('logo_rows([real') canvas").first).to_be_visible()
        page.close()
