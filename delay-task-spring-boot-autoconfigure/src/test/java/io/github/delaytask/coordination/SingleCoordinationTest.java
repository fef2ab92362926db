package io.github.delaytask.coordination;

import io.github.delaytask.testing.TestRedis;
import org.redisson.config.Config;

class SingleCoordinationTest extends CoordinationContract {

    @Override
    Config config() {
        return TestRedis.single().config();
    }
}
