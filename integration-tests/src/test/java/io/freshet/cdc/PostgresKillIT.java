package io.freshet.cdc;

import java.sql.SQLException;

class PostgresKillIT extends KillTests {
    @Override
    Upstream upstream() throws SQLException {
        return Upstream.postgres();
    }
}
