package io.freshet.trino;

import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.TimeZoneKey;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The session in which maintenance calls Trino's catalog client: user {@code freshet}, with every default. */
record MaintenanceSession(List<PropertyMetadata<?>> properties) implements ConnectorSession {
    static final String USER = "freshet";

    @Override
    public String getQueryId() {
        return "maintenance";
    }

    @Override
    public Optional<String> getSource() {
        return Optional.empty();
    }

    @Override
    public ConnectorIdentity getIdentity() {
        return ConnectorIdentity.ofUser(USER);
    }

    @Override
    public TimeZoneKey getTimeZoneKey() {
        return TimeZoneKey.UTC_KEY;
    }

    @Override
    public Locale getLocale() {
        return Locale.ENGLISH;
    }

    @Override
    public Optional<String> getTraceToken() {
        return Optional.empty();
    }

    @Override
    public Instant getStart() {
        return Instant.now();
    }

    @Override
    public <T> T getProperty(String name, Class<T> type) {
        return type.cast(properties.stream()
                .filter(property -> property.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No session property " + name))
                .getDefaultValue());
    }
}
