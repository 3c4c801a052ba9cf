package io.freshet.connectors.mysql;

import com.google.common.collect.Sets;
import io.freshet.connectors.cdc.CdcSource;
import io.freshet.engine.Options;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;

/** {@code connector = 'mysql-cdc'}, for MariaDB too. */
public final class MysqlConnector implements SourceConnector {
    @Override
    public String name() {
        return "mysql-cdc";
    }

    @Override
    public SourceSpec complete(SourceSpec spec, boolean infer) {
        return CdcSource.complete(spec);
    }

    @Override
    public Source open(SourceSpec spec) {
        Options options = new Options("source \"" + spec.name() + "\"", spec.options());
        options.allowOnly(Sets.union(MysqlSettings.NAMES, CdcSource.OPTION_NAMES));
        return new CdcSource(spec, new MysqlDatabase(new MysqlSettings(options)));
    }
}
