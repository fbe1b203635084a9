"""Made-up advisories in OSV's format."""

import json
import zipfile


def advisory(ecosystem, name, fixed):
    events = [{"introduced": "0"}, {"fixed": fixed}]
    return {
        "id": f"TEST-{name}",
        "modified": "2026-01-01T00:00:00Z",
        "summary": f"<b>A fault</b> in {name}",
        "severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}],
        "affected": [
            {
                "package": {"ecosystem": ecosystem, "name": name},
                "ranges": [{"type": "ECOSYSTEM", "events": events}],
            }
        ],
    }


def write_database(folder, ecosystem, *advisories):
    (folder / "osv-scanner" / ecosystem).mkdir(parents=True)
    with zipfile.ZipFile(folder / "osv-scanner" / ecosystem / "all.zip", "w") as archive:
        for each in advisories:
            archive.writestr(f"{each['id']}.json", json.dumps(each))
