package io.freshet.iceberg.catalog;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.DefaultAuthSession;
import org.apache.iceberg.rest.auth.OAuth2Properties;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.jspecify.annotations.Nullable;

/**
 * OAuth2's client credentials flow for a REST catalog. A request that finds its token old fetches a new one. Iceberg's own
 * renews on a timer, by a token exchange that many providers lack, and gives up for good after an outage.
 */
public final class ClientCredentials implements AuthManager {
    /** A server that has forgotten its tokens refuses ours for no longer than this. */
    private static final Duration LONGEST_USE = Duration.ofMinutes(5);

    private static final Duration USUAL_LIFE = Duration.ofHours(1);

    private @Nullable String token;
    private long renewNanos;
    private long expiryNanos;

    /** Iceberg calls this, with the catalog's name. */
    public ClientCredentials(String name) {}

    @Override
    public AuthSession catalogSession(RESTClient client, Map<String, String> properties) {
        RESTClient anonymous = client.withAuthSession(AuthSession.EMPTY);
        return new AuthSession() {
            @Override
            public HTTPRequest authenticate(HTTPRequest request) {
                return bearing(token(anonymous, properties)).authenticate(request);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public AuthSession tableSession(TableIdentifier table, Map<String, String> properties, AuthSession parent) {
        String forTable = properties.get(OAuth2Properties.TOKEN);
        return forTable == null ? parent : bearing(forTable);
    }

    @Override
    public void close() {}

    private static AuthSession bearing(String token) {
        return DefaultAuthSession.of(HTTPHeaders.of(OAuth2Util.authHeaders(token)));
    }

    private synchronized String token(RESTClient client, Map<String, String> properties) {
        long now = System.nanoTime();
        if (token != null && now - renewNanos < 0) {
            return token;
        }
        try {
            OAuthTokenResponse granted = OAuth2Util.fetchToken(
                    client,
                    Map.of(),
                    properties.get(OAuth2Properties.CREDENTIAL),
                    properties.getOrDefault(OAuth2Properties.SCOPE, OAuth2Properties.CATALOG_SCOPE),
                    properties.getOrDefault(OAuth2Properties.OAUTH2_SERVER_URI, ResourcePaths.tokens()),
                    OAuth2Util.buildOptionalParam(properties));
            long life = granted.expiresInSeconds() == null
                    ? USUAL_LIFE.toNanos()
                    : TimeUnit.SECONDS.toNanos(granted.expiresInSeconds());
            token = granted.token();
            renewNanos = now + Math.min(life / 2, LONGEST_USE.toNanos());
            expiryNanos = now + life;
            return token;
        } catch (RuntimeException e) {
            if (token == null || now - expiryNanos >= 0) {
                throw e;
            }
            renewNanos = now + (expiryNanos - now) / 4;
            return token;
        }
    }
}
