package io.freshet.connectors.file;

import com.google.common.collect.Sets;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.engine.Options;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import java.nio.file.Path;
import java.util.Set;

/** {@code connector = 'file'}: a file, folder or glob of JSON lines, followed as it grows. */
public final class FileConnector implements SourceConnector {
    @Override
    public String name() {
        return "file";
    }

    @Override
    public Source open(SourceSpec spec) {
        String subject = JsonFormat.subject(spec);
        Options options = new Options(subject, spec.options());
        options.allowOnly(Sets.union(Set.of("connector", "path"), JsonFormat.OPTION_NAMES));
        FileSet files;
        try {
            files = FileSet.of(options.require("path"));
        } catch (IllegalArgumentException e) {
            throw options.invalid("path", "a local file, folder or glob");
        }
        return new FileSource(
                subject, Path.of(options.require("path")).toAbsolutePath().toString(), files, JsonFormat.of(spec));
    }
}
