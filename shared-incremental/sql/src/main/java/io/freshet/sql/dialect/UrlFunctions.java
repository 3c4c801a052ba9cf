package io.freshet.sql.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.expression.variant.VariantProvider;
import io.freshet.engine.expression.variant.Variants;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Optional;

/** Trino's functions of URLs. They must read them as {@link URI} does, and the engine uses nothing of {@code java.net}. */
public final class UrlFunctions implements VariantProvider {
    @Override
    public List<Overload> functions() {
        return List.of(
                Variants.ofTwoTexts("trino.url_part", (text, name) -> url(text).map(url -> part(url, name))),
                Variants.ofTwoTexts(
                        "trino.url_parameter",
                        (text, name) -> url(text).map(URI::getRawQuery).flatMap(query -> parameter(query, name))));
    }

    private static Optional<URI> url(String text) {
        try {
            return Optional.of(new URI(text));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    private static String part(URI url, String name) {
        return Strings.nullToEmpty(
                switch (name) {
                    case "protocol" -> url.getScheme();
                    case "host" -> url.getHost();
                    case "path" -> url.getPath();
                    case "query" -> url.getQuery();
                    default -> url.getFragment();
                });
    }

    private static Optional<String> parameter(String query, String name) {
        return Splitter.on('&')
                .splitToStream(query)
                .map(Splitter.on('=').limit(2)::splitToList)
                .filter(pair -> pair.get(0).equals(name))
                .findFirst()
                .map(pair -> pair.size() == 1 ? "" : URLDecoder.decode(pair.get(1), UTF_8));
    }
}
