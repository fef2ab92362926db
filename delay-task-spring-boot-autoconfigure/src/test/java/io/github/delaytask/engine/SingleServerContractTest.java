package io.github.delaytask.engine;

import io.github.delaytask.testing.TestRedis;

class SingleServerContractTest extends ContractSuite {

    @Override
    TestRedis topology() {
        return TestRedis.single();
    }
}
