package io.freshet.spark;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import org.junit.jupiter.api.Order;

@Order(3)
class SparkSql35IT extends SparkSqlTests {
    @Override
    SparkInstallation installation() {
        return Services.spark35();
    }
}
