package io.freshet.engine.source;

import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source as its definition gives it.
 *
 * @param name the source's name, for messages
 * @param options all of the WITH clause, {@code connector} included, with lower-case names; also those of ENCODE, and
 *     the word after KEY ENCODE as {@link #KEY_ENCODE}, with its options under the prefix {@code key.}
 * @param format the word after FORMAT in upper case, if there is one
 * @param encoding the word after ENCODE in upper case, if there is one
 * @param key the names of the primary key's columns, or none
 * @param deployment the name of the deployment, which scopes the default names of slots and consumer groups
 */
public record SourceSpec(
        String name,
        Schema schema,
        Map<String, String> options,
        @Nullable String format,
        @Nullable String encoding,
        List<String> key,
        List<Included> includes,
        String deployment)
        implements Serializable {
    public static final String KEY_ENCODE = "key.encode";

    /** {@code INCLUDE part ['header' [type]] [AS alias]}, with the part in lower case. */
    public record Included(
            String part,
            @Nullable String header,
            @Nullable Type type,
            @Nullable String alias) implements Serializable {}

    public SourceSpec {
        options = Map.copyOf(options);
        key = List.copyOf(key);
        includes = List.copyOf(includes);
    }

    public SourceSpec(
            String name,
            Schema schema,
            Map<String, String> options,
            @Nullable String format,
            @Nullable String encoding) {
        this(name, schema, options, format, encoding, List.of(), List.of(), "default");
    }

    public SourceSpec withName(String newName) {
        return new SourceSpec(newName, schema, options, format, encoding, key, includes, deployment);
    }

    public SourceSpec withSchema(Schema newSchema) {
        return new SourceSpec(name, newSchema, options, format, encoding, key, includes, deployment);
    }

    public SourceSpec withOptions(Map<String, String> newOptions) {
        return new SourceSpec(name, schema, newOptions, format, encoding, key, includes, deployment);
    }

    public SourceSpec withKey(List<String> newKey) {
        return new SourceSpec(name, schema, options, format, encoding, newKey, includes, deployment);
    }
}
