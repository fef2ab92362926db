package io.github.delaytask.sample.feature;

import io.github.delaytask.DelayCron;
import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.TaskRequest;
import io.github.delaytask.sample.message.Messages;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A switch takes effect 30 minutes after its last click, and a job serves the users whose switch is on. */
@RestController
@RequestMapping("/switches/{user}")
class Switches {

    record Switch(boolean wanted, boolean effective, long version) {}

    record Click(String user, long version) {}

    private final JdbcClient db;
    private final TransactionTemplate transaction;
    private final Messages messages;
    private final DelayTaskQueue<Click> clicks;
    private final Clock clock;
    private final Duration delay;

    Switches(
            JdbcClient db,
            TransactionTemplate transaction,
            Messages messages,
            DelayTaskQueue<Click> clicks,
            Clock clock,
            @Value("${sample.switch.delay}") @DurationUnit(ChronoUnit.SECONDS) Duration delay) {
        this.db = db;
        this.transaction = transaction;
        this.messages = messages;
        this.clicks = clicks;
        this.clock = clock;
        this.delay = delay;
    }

    @PutMapping
    Switch click(@PathVariable String user, @RequestParam boolean on) {
        try {
            // Redis remembers versions across a restart that empties H2, so they must not begin at 1 again.
            db.sql("insert into feature_switch (owner, version) values (?, ?)")
                    .params(user, clock.millis())
                    .update();
        } catch (DuplicateKeyException clickedBefore) {
            // The row is there, which is all that is needed.
        }
        return transaction.execute(status -> {
            // The row puts racing clicks in order, whatever the instances' clocks say.
            db.sql("update feature_switch set wanted = ?, version = version + 1 where owner = ?")
                    .params(on, user)
                    .update();
            Switch clicked = get(user);
            clicks.schedule(TaskRequest.of(new Click(user, clicked.version()))
                    .id(user)
                    .version(clicked.version())
                    .in(delay));
            return clicked;
        });
    }

    @GetMapping
    Switch get(@PathVariable String user) {
        return db.sql("select wanted, effective, version from feature_switch where owner = ?")
                .param(user)
                .query(Switch.class)
                .optional()
                .orElseGet(() -> new Switch(false, false, 0));
    }

    /** Does nothing if another click came after this task had started. */
    @DelayListener("feature-switch")
    void takeEffect(Click click) {
        db.sql("update feature_switch set effective = wanted where owner = ? and version = ?")
                .params(click.user(), click.version())
                .update();
    }

    @DelayCron(value = "${sample.switch.cron}", name = "serve-feature")
    void serve(Instant tick) {
        db.sql("select owner from feature_switch where effective")
                .query(String.class)
                .list()
                .forEach(user -> messages.send("feature:" + tick + ":" + user, user, "Your digest of " + tick));
    }
}
