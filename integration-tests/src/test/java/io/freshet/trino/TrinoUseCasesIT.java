package io.freshet.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.ManualPage;
import io.freshet.testing.Services;
import io.freshet.usecases.UseCases;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(2)
class TrinoUseCasesIT extends InSchema {
    @ParameterizedTest
    @ValueSource(strings = {"lakehouse", "warehouse", "payments", "sensors"})
    void anArticleRunsAsWritten(String name) throws Exception {
        new UseCases(statement -> sql.run(sql.script(statement)), sql::rows).play(name);
    }

    @Test
    @Tag(Services.LONG)
    void theLogisticsArticleRunsAsOneScript() throws Exception {
        anArticleRunsAsWritten("logistics");
    }

    @Test
    void theManualsExamplesRun() throws Exception {
        ManualPage.read("docs/trino.md", "")
                .with("(?<=changes\\('price_changes')", ", NULL, '" + sql.schema() + "'")
                .statements()
                .forEach(statement -> sql.run(
                        statement.startsWith("CALL")
                                ? statement.replaceFirst("\\)$", ", '" + sql.schema() + "')")
                                : statement));
        assertThat(sql.rows("SELECT o_orderstatus FROM totals")).containsExactlyInAnyOrder("F", "O");
    }
}
