// Drives the installed extension in a browser. scripts/try-vscode runs it.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [url, executablePath, screenshot] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync"],
});
const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
page.setDefaultTimeout(120_000);
try {
  await page.route((asked) => asked.hostname !== new URL(url).hostname, (route) => route.abort());
  await page.goto(url);
  await page.locator("input[name=password]").fill(process.env.PASSWORD ?? "");
  await page.keyboard.press("Enter");
  await page.getByRole("treeitem", { name: "main.tf" }).click();
  await page.locator(".view-line", { hasText: "ignore_changes" }).click();
  await page.locator(".squiggly-error").waitFor();
  await page.keyboard.press("Control+Shift+M");
  const problem = await page.locator(".markers-panel .marker-message-line", { hasText: "ignores nothing" }).innerText();
  assert.match(problem, /labels\.team/);
  console.log("diagnostic:", problem);

  await page.locator(".view-line", { hasText: "ignore_changes" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.type("spec[0].template[0].spec[0].container[1].ima", { delay: 30 });
  const entry = "spec[0].template[0].spec[0].container[1].image";
  await page.locator(".suggest-widget .focused", { hasText: /^image/ }).waitFor();
  await page.screenshot({ path: screenshot });
  await page.keyboard.press("Tab");
  const line = await page.locator(".view-line", { hasText: entry }).innerText();
  assert.equal(line.trim(), entry);
  console.log("completion:", entry);
} catch (failure) {
  await page.screenshot({ path: screenshot });
  throw failure;
} finally {
  await browser.close();
}
