package io.freshet.trino;

import io.freshet.usecases.UseCases;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(2)
class TrinoUseCasesIT extends InSchema {
    @ParameterizedTest
    @ValueSource(strings = {"lakehouse", "warehouse", "payments", "sensors"})
    void anArticleRunsAsWritten(String name) throws Exception {
        new UseCases(statement -> sql.run(sql.script(statement)), sql::rows).play(name);
    }
}
