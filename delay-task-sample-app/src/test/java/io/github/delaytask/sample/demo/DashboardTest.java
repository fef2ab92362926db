package io.github.delaytask.sample.demo;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import io.github.delaytask.DelayTaskAdmin;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.TaskRequest;
import io.github.delaytask.test.DelayTaskTest;
import java.io.File;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.annotation.DirtiesContext;

/** Uses the dashboard in a real browser. The context is closed afterwards, to end the demo's traffic. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@DelayTaskTest
@DirtiesContext
class DashboardTest {

    private static File chromium;
    private static File chromedriver;

    @Autowired
    private DelayTaskAdmin admin;

    @Autowired
    private DelayTaskQueue<Demo.Invoice> invoices;

    @LocalServerPort
    private int port;

    private ChromeDriver browser;

    @BeforeAll
    static void findBrowser() {
        chromium = onPath("chromium");
        chromedriver = onPath("chromedriver");
    }

    @AfterEach
    void quit() {
        if (browser != null) {
            browser.quit();
        }
    }

    @Test
    void deadLetterIsFoundReplayedAndSeenToSucceed() {
        String id = "发票/../7 <img src=x>&#";
        invoices.schedule(TaskRequest.of(new Demo.Invoice("<b>7</b>", 9_007_199_254_740_993L))
                .id(id));
        open("en");

        click("//tr[contains(., 'demo-invoice')]//a[contains(@href, 'state=dead')]");
        click("//td/button[starts-with(., '发票')]");
        awaitText("#task", id, "Invoice <b>7</b> fails once", "Demo.issue(", "9007199254740993");
        assertThat(browser.findElements(By.cssSelector("main img, #task img, #task b")))
                .isEmpty();
        click("//dialog//button[. = 'Replay']");

        awaitText("main", "No dead letters");
        await().atMost(ofMinutes(1)).until(() -> admin.stats(Demo.INVOICES).succeeded() == 1);
        eventually(() -> assertThat(text(".key.succeeded")).containsPattern("[1-9]"));
        assertThat(browser.manage().logs().get("browser").getAll()).isEmpty();
    }

    @Test
    void taskIsFoundByKeyboardInChineseAndCancelledOnlyOnceConfirmed() {
        invoices.schedule(TaskRequest.of(new Demo.Invoice("8", 1)).id("a/b.c").in(ofHours(1)));
        open("zh-CN");
        awaitText("main", "定时任务", "demo-traffic");

        type("/", "a/b.c", Keys.ENTER);
        awaitText("main", "demo-invoice", "等待中");
        type(Keys.TAB, Keys.TAB, Keys.ENTER);
        click("//dialog//button[. = '取消任务']");
        awaitText("#question", "无法撤销");
        type(Keys.ESCAPE);
        assertThat(invoices.find("a/b.c")).isPresent();

        click("//dialog[@id = 'task']//button[. = '取消任务']");
        click("//dialog[@id = 'question']//button[@type = 'submit']");
        awaitText("main", "没有此 ID 的任务");
        assertThat(invoices.find("a/b.c")).isEmpty();
    }

    @Test
    void taskIsMovedToATimeInTheBrowsersZone() {
        invoices.schedule(TaskRequest.of(new Demo.Invoice("9", 1)).id("move").in(ofHours(1)));
        open("en");
        browser.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", "Asia/Shanghai"));

        click("//a[. = 'demo-invoice']");
        click("//td/button[. = 'move']");
        click("//dialog//button[. = 'Reschedule']");
        browser.executeScript("document.querySelector('#question input').value = '2090-01-31T09:00'");
        click("//dialog[@id = 'question']//button[@type = 'submit']");

        awaitText("#toast", "has been moved");
        assertThat(invoices.find("move").orElseThrow().dueAt()).isEqualTo("2090-01-31T01:00:00Z");
    }

    @Test
    void pageInAFrameOffersNoActions() {
        open("en");
        String page = browser.getCurrentUrl();
        browser.get("http://localhost:" + port + "/actuator/health");
        browser.executeScript(
                "document.body.append(Object.assign(document.createElement('iframe'), {src: arguments[0]}))",
                page + "#queue=demo-invoice");
        browser.switchTo().frame(0);

        awaitText("main", "Actions are off");
        assertThat(browser.findElements(By.cssSelector(".actions button"))).isEmpty();
    }

    private void open(String language) {
        var options = new ChromeOptions()
                .setBinary(chromium)
                .addArguments(
                        "--headless",
                        "--window-size=1280,1400",
                        "--accept-lang=" + language,
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver)
                        .build(),
                options);
        browser.get("http://127.0.0.1:" + port + "/actuator/delaytasks/ui");
    }

    private void click(String xpath) {
        eventually(() -> browser.findElement(By.xpath(xpath)).click());
    }

    private void type(CharSequence... keys) {
        new Actions(browser).sendKeys(keys).perform();
    }

    private String text(String selector) {
        return browser.findElement(By.cssSelector(selector)).getText();
    }

    private void awaitText(String selector, String... texts) {
        eventually(() -> assertThat(text(selector)).contains(texts));
    }

    private static void eventually(Runnable step) {
        await().atMost(ofMinutes(1))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step::run);
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseGet(() -> abort("The dashboard is not tested, because " + program + " is not on the PATH"));
    }
}
