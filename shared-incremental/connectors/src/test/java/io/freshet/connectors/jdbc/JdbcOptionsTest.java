package io.freshet.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcOptionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            jdbc.uri          | x                                                        | did you mean "jdbc.url"?
            jdbc.url          | jdbc:sqlite:x?password=hunter2                           | must be like jdbc:postgresql
            jdbc.url          | jdbc:postgresql://u:hunter2@127.0.0.1/d                  | must be like jdbc:postgresql
            jdbc.url          | jdbc:postgresql://127.0.0.1/d?socketFactory=a.B          | cannot have the parameter "socketFactory"
            jdbc.url          | jdbc:postgresql://127.0.0.1/d?sslfactory=a.B             | cannot have the parameter "sslfactory"
            jdbc.url          | jdbc:mysql://127.0.0.1/d?allowLocalInfile=true           | cannot have the parameter "allowLocalInfile"
            jdbc.url          | jdbc:mysql://address=(host=127.0.0.1)(initSql=x)/d       | must be like jdbc:postgresql
            jdbc.url          | jdbc:mysql://127.0.0.1/d?password=hunter2%               | write it as %25
            jdbc.url          | jdbc:mysql://127.0.0.1/d?password=x&hunter2              | a parameter with no value
            type              | debezium                                                 | one of upsert, append-only
            force_append_only | true                                                     | false with type = 'upsert'
            user              | u                                                        | needs the option "primary_key"
            """)
    void refusesBadOptionsWithoutRepeatingAPassword(String name, String value, String expected) {
        Map<String, String> options =
                new HashMap<>(Map.of("jdbc.url", "jdbc:postgresql://127.0.0.1/d", "table.name", "t", "type", "upsert"));
        options.put(name, value);
        SinkSpec spec =
                new SinkSpec("s", "id", Schema.of(new Field("n", Type.BIGINT)), null, false, options, null, null);
        assertThatThrownBy(() -> new JdbcSinkConnector().open(spec))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining(expected)
                .hasMessageNotContaining("hunter2");
    }
}
