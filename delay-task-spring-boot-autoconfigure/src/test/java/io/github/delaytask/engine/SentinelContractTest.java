package io.github.delaytask.engine;

import io.github.delaytask.testing.TestRedis;

class SentinelContractTest extends ContractSuite {

    @Override
    TestRedis topology() {
        return TestRedis.sentinel();
    }
}
