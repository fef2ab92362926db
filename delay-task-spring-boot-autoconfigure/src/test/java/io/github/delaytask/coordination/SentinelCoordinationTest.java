package io.github.delaytask.coordination;

import io.github.delaytask.testing.TestRedis;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

class SentinelCoordinationTest extends CoordinationContract {

    @Override
    Config config() {
        Config config = TestRedis.sentinel().config().setCodec(ByteArrayCodec.INSTANCE);
        config.useSentinelServers().setReadMode(ReadMode.SLAVE);
        return config;
    }
}
