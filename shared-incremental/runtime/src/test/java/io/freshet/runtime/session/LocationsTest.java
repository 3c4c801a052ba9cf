package io.freshet.runtime.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LocationsTest {
    private static List<String> named(String option, String value) {
        return Locations.namedBy(Map.of(option, value));
    }

    @Test
    void aFileCannotPassForAnAddress() {
        assertThat(named("path", "s3://../../data")).containsExactly("./s3://../../data");
        assertThat(named("ssl.root.cert", "/certs/12:00.pem")).containsExactly("/certs/12:00.pem");
        assertThat(named("warehouse.path", "s3://bucket/x")).containsExactly("s3://bucket/x");
        assertThat(named("topic", "/x")).isEmpty();
    }

    @Test
    void aRestCatalogsNameForItsWarehouseIsNoFolder() {
        assertThat(Locations.namedBy(Map.of("catalog.uri", "http://h/catalog", "warehouse.path", "my-lake")))
                .containsExactly("http://h/catalog");
        assertThat(Locations.namedBy(Map.of("catalog.uri", "http://h/catalog", "warehouse.path", "/lake")))
                .contains("/lake");
        assertThat(named("warehouse.path", "my-lake")).containsExactly("my-lake");
    }

    @Test
    void theFilesInAJdbcUrlAreFound() {
        assertThat(named("jdbc.url", "jdbc:postgresql://h/d?password=p&sslmode=verify-ca&sslrootcert=/a/%2e%2e/b"))
                .containsExactly("/a/%2e%2e/b", "/a/../b");
        assertThat(named("catalog.uri", "jdbc:mariadb://h:1/d?connectTimeout=1&localSocket=/s"))
                .containsExactly("jdbc:mariadb://h:1/d", "/s");
        assertThat(named("catalog.uri", "jdbc:sqlite:/data/c.db")).containsExactly("/data/c.db");
        assertThat(named("catalog.uri", "jdbc:mariadb://address=(localSocket=/s)/d"))
                .singleElement()
                .asString()
                .startsWith("./");
        assertThat(named("catalog.uri", "jdbc:h2://h;password=p")).containsExactly("./jdbc:h2://h;…");
    }
}
