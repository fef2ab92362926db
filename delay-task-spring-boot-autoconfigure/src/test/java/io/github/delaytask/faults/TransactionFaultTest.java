package io.github.delaytask.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.delaytask.DelayTaskException;
import io.github.delaytask.testing.RedisProcess;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Redis fails on either side of a database's commit. */
class TransactionFaultTest extends FaultCase {

    private final EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
            .setType(EmbeddedDatabaseType.H2)
            .generateUniqueName(true)
            .build();
    private final JdbcTemplate jdbc = new JdbcTemplate(database);
    private final TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(database));
    private RedisProcess redis;
    private Running app;

    @BeforeEach
    void start() {
        own(database::shutdown);
        jdbc.execute("create table orders (id int)");
        redis = redis("--appendonly", "yes");
        // With this grace, only a release that arrives can start a task.
        app = app(PRODUCER, CALL_TIMEOUT + "1s", "redisson.delay.transaction-grace=1h");
    }

    @Test
    void unreachableRedisFailsTheCommit() {
        redis.kill();

        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> placeOrder()))
                .isInstanceOf(DelayTaskException.class);

        assertThat(jdbc.queryForList("select id from orders")).isEmpty();
        ledger.withdraw("order");
        redis.restart();
        Running consumer = app();
        ledger.schedule(consumer.queue(), "after", 1, NOW);
        ledger.settle(consumer.admin()).assertExactlyOnce();
    }

    @Test
    void failureAfterTheCommitIsRetriedPastTheCallTimeoutAndNeverThrown() {
        app.queue().schedule(Work.task("paid", HOUR, 0));

        transaction.executeWithoutResult(status -> {
            app.queue().cancel("paid");
            placeOrder();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCompletion() {
                    redis.kill();
                }
            });
        });

        assertThat(jdbc.queryForList("select id from orders")).hasSize(1);
        ledger.acknowledged.add("order");
        redis.restart();
        Running consumer = app();
        ledger.settle(consumer.admin()).assertExactlyOnce();
        assertThat(consumer.queue().find("paid")).isEmpty();
    }

    private void placeOrder() {
        jdbc.update("insert into orders values (1)");
        app.queue().schedule(Work.task("order", NOW, 0));
    }
}
