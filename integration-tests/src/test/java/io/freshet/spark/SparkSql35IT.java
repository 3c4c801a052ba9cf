package io.freshet.spark;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;

@Order(3)
@Tag(Services.LONG)
class SparkSql35IT extends SparkSqlTests {
    @Override
    SparkInstallation installation() {
        return Services.spark35();
    }
}
