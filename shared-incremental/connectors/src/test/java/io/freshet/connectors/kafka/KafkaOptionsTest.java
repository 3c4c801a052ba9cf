package io.freshet.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Schema;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaOptionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            topik                         | a          | did you mean "topic"?
            topic                         | a,b        | one topic's name
            properties.bootstrap.server   | 127.0.0.1  | host:port
            properties.bootstrap.server   | :1         | host:port
            scan.startup.mode             | oldest     | one of earliest, latest
            scan.startup.timestamp.millis | yesterday  | a whole number
            properties.sync.call.timeout  | 5          | such as 5s
            timestamptz.handling.mode     | nano       | one of guess_number_unit
            properties.sasl.jaas.config   | a.B        | unknown option "properties.sasl.jaas.config"
            properties.interceptor.classes| a.B        | unknown option "properties.interceptor.classes"
            properties.metric.reporters   | a.B        | unknown option "properties.metric.reporters"
            properties.config.providers   | file       | unknown option "properties.config.providers"
            properties.isolation.level    | any        | unknown option "properties.isolation.level"
            properties.sasl.password      | p          | needs properties.security.protocol = 'SASL_SSL'
            properties.ssl.ca.pem         | p          | needs properties.security.protocol = 'SSL'
            properties.security.protocol  | SASL_SSL   | needs the option "properties.sasl.username"
            properties.max.poll.records   | 0          | a whole number from 1
            schema.registry               | x          | unknown option "schema.registry"
            on_error                      | fail       | needs a list of columns
            """)
    void checksOptionsBeforeColumns(String name, String value, String expected) {
        Map<String, String> options =
                new HashMap<>(Map.of("topic", "a", "properties.bootstrap.server", "127.0.0.1:1, [::1]:1"));
        options.put(name, value);
        assertThatThrownBy(() -> new KafkaConnector().open(new SourceSpec("s", Schema.of(), options, null, null)))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining(expected);
    }
}
