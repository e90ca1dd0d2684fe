# Model-labelled, before any plan was read. docs/accuracy.md has the method.
# A fault is [change, repair, what could show it, what went wrong], and for one that Git shows, a pattern that a
# warning or an error must match to count as naming it.
AlverezYari/phillips-homelab:
  branch: main
  faults:
    - ["1338db6f698e", "ffc8bf4042c3", running, "a migration in the new image crashes"]
    - ["a63950b69bf0", "8f8a6c4dd44b", running, "a bug in the new image"]
    - ["888b83c110d5", "22f5a10bb322", running, "a bug in the new image"]
    - ["d4463548d739", "a63950b69bf0", running, "a bug in the new image"]
    - ["ae2757ab57fe", "8a6a094f9831", running, "the new image uses a key that was never provisioned"]
    - ["8e7208b8817a", "48365f172b3a", running, "the operator makes Jobs without end"]
    - ["d4babcceea64", "888b83c110d5", running, "a bug in the new image"]
    - ["8904b0b099e9", "54a2ca4d5cbe", running, "a bug in the new image"]
    - ["6b6cd83a1fbe", "ba33775348b0", elsewhere, "the image was never pushed"]
    - ["ffa6944b6196", "731864179993", running, "a bug in the new image"]
    - ["8f92bda34c9c", "e5c8bfded845", running, "the client does not authenticate"]
    - ["d878a1569e6b", "646073515082", running, "a certificate and an advertisement wait for each other"]
    - ["cedeaba97d77", "d878a1569e6b", running, "a tag that the tailnet does not grant"]
    - ["892f5177924e", "cedeaba97d77", running, "the operator refuses a short host name"]
    - ["11c55b006530", "42ec4c7205da", running, "a bug in the new image"]
    - ["a52fd2e0c951", "e663775771c4", running, "a bug in the new image"]
    - ["6d7986842e25", "f4366ffa333d", running, "a bug in the new image"]
    - ["5e7c0e92b91f", "2ea0c808d951", running, "a query divides series whose labels differ"]
    - ["50779e2bd078", "c845ae9a23ba", git, "a Cilium policy allows the Service's port, not the pod's", "8080"]
    - ["126fe26a09cf", "50779e2bd078", elsewhere, "the cluster's default Pod Security level refuses a helper pod"]
    - ["b7daf312a7cc", "f350fba72ee7", running, "a bug in the new image"]
    - ["b9fb861aef28", "94e8df2caf81", elsewhere, "the vault has no such item"]
    - ["0bc29c73b525", "95f75c4fe3dc", git, "a data source names a port that the Service lacks", "3100"]
    - ["993df947e35f", "b9fb861aef28", git, "a key is committed in clear", "SECRET_KEY_BASE"]
    - ["d97ad04d7134", "915c4121df1b", running, "a cookie pattern is too narrow"]
    - ["891ccfc1a386", "dfc9cbaafaaa", running, "the program needs another environment name"]
    - ["96f2d23c05c4", "d97ad04d7134", running, "the cache drops login cookies"]
    - ["2eb4091c6622", "96f2d23c05c4", running, "a timeout is too short"]
    - ["574cf468f78e", "86d574ed3d69", running, "the new image lacks a program"]
    - ["fcd108f7f934", "11e2736eeb24", git, "an oci:// address is combined with a chart's name", "oci://"]
  routine:
    ["f018aafb5083", "c4fca4097582", "6fa8c4b32c29", "438dc64980fd", "80c985bdf676",
     "9d54775f2bc0", "928394e48cc6", "09cbb7549a8f", "ceb49a2c5be3", "a259d5e4d8a9",
     "99149707e5d1", "2cad8e2c83b1", "38de80165f1d", "d02fc213718d", "7dd182cc6649",
     "b7d6377ed637", "8bcdbab38651", "eff0a736627f", "b1b10284ae52", "14283632e469",
     "c2f7d4119210", "e5ff14bd8627", "c8d40e4de3bd", "aefa1253ec64", "668becb2bdd7"]
DOME-Marketplace/dome-gitops:
  branch: main
  faults:
    - ["b38607afb03c", "aed5aa5ebb31", running, "an outside address lacks its path"]
    - ["c0768fa09200", "b38607afb03c", running, "an outside address is another environment's"]
    - ["c7e4d9b834ff", "6f9361c542e1", running, "an outside address is another environment's"]
    - ["0e2f034469a4", "eb92ede81704", running, "a client id does not fit the signing key"]
    - ["c12c61179a16", "0e2f034469a4", running, "a bug in the new image"]
    - ["dcaec509bf8f", "d2ad25951f7d", running, "a typo in an allowed origin"]
    - ["68c837b704e2", "448b06014aa9", running, "an outside address lacks its path"]
    - ["9614a9c493f1", "ec23a92637b5", running, "a request limit is too low"]
    - ["a9a2c56f4a85", "4e3237262128", running, "a bug in the new image"]
    - ["7e04d1ebc871", "be6d1cdcefb6", running, "the new image needs another strategy"]
    - ["67de444eb2cd", "9ef7ac6bc2de", elsewhere, "no node has the selected label"]
    - ["f264d0d074df", "a2267fe31831", git, "the pod spec is nested in a second template", "containers|template"]
    - ["8e0fd75e1881", "9c5bbb27ab8a", git, "a volume is removed and its mount stays", "volumeMounts"]
    - ["7750a6004298", "c242c26bd062", running, "a bug in the new image"]
    - ["e1a9a44abe84", "115a93c79bc6", running, "a bug in the new image"]
    - ["2b6d9fadf27d", "5e69bcdd9281", running, "a bug in the new image"]
    - ["23a20d2c30ef", "d027706192ed", git, "resources are indented under the image, where the chart does not read them", "resources"]
    - ["35fe8cfefb36", "639785084a28", running, "new images are rolled back"]
    - ["5667d444969e", "4acff4b4fba8", running, "a bug in the new image"]
    - ["d9d22021df2e", "dbe26280262e", running, "the new image needs a setting"]
    - ["3fec48021cba", "d9d22021df2e", running, "the new image needs a setting"]
    - ["a1d4b991b55a", "0e6922e205c0", running, "a bug in the new image"]
    - ["53108185a17d", "9cbbf174ecdd", running, "a bug in the new image"]
    - ["c994aa679409", "53108185a17d", running, "a bug in the new image"]
    - ["f5e1749bc345", "a1d4b991b55a", running, "a bug in the new image"]
    - ["1e8f1f5f08d0", "3d6454c31daf", running, "a script looks for a Secret under another name"]
    - ["2298786e08f8", "35182eeafe30", running, "the new image needs a setting"]
    - ["856fd8c41309", "dd805c9d75a0", running, "a new image is rolled back"]
    - ["46702c854d6e", "f2511088654b", running, "a bug in the new image"]
    - ["d7f9df62c66f", "46702c854d6e", running, "a bug in the new image"]
    - ["40800c8561f0", "dc563dd394ba", git, "requests and limits lack the key above them, so the chart does not read them", "requests|limits"]
    - ["2d7f2d17348b", "533ec427308e", running, "new images are rolled back"]
    - ["a1f87a123730", "d7f9df62c66f", running, "a bug in the new image"]
    - ["601533cedfba", "a1f87a123730", running, "a bug in the new image"]
    - ["5133e3e02b2d", "c7863f1afc18", running, "an outside address is misspelt"]
  routine:
    ["df1d1931a54c", "8428b2f92517", "4433dee6ac2d", "e1ce4b9e8a5b", "a422a2fddc37",
     "374f9724cb51", "630f6f85f35f", "bd13119e20f1", "66de00e3ddca", "4de5401fe304",
     "749c7a463d82", "83f4430f368a", "c52b82460411", "4ea460abace3", "c4c199e29f53",
     "2fd5f14203fd", "3776ba60d612", "3b5ad127a951", "a29d0dfc2fcd", "28bb28faef80",
     "4db63f8f46c0", "7bcb931c6a2a", "8eeb2b378826", "11b03a4327f8", "d58e816fd804"]
lsst-sqre/phalanx:
  branch: main
  faults:
    - ["236102ad3cc6", "05370a978eb1", running, "a topic pattern does not match"]
    - ["ce6bccc2a026", "236102ad3cc6", running, "a topic pattern does not match"]
    - ["b663e7fcc708", "1174ca1725fc", running, "a new schema is rolled back"]
    - ["a14a8b9bd2be", "a840006d9a70", running, "the program reads another key of its settings"]
    - ["8d2cfbe8e3d1", "e52c3f74229d", running, "a schema exists in one environment only"]
    - ["6144d799fa43", "8fcc7d32695d", running, "a typo in a template that the program fills"]
    - ["bbd6cfd02e38", "91d34cee9bcb", running, "the files are under another path"]
    - ["eaf7a126c326", "c9ca95ad9127", running, "an address lacks its path"]
    - ["22ed4d2d572a", "d3c1ec3d073c", git, "a chart's images move on, past one that some environments pin", "2\\.15\\.1"]
    - ["1987e5d7b281", "8ee0bf596b6e", running, "a database lacks a table"]
    - ["2ace47e3492e", "7cf067e1baf2", running, "new images are rolled back"]
    - ["a9932712d1f7", "cd9441ba3af7", running, "the memory limit is too low"]
    - ["c0d2cfb1f18d", "561a81483ead", running, "an outside address is another site's"]
    - ["6c46d1ab2711", "0a2935d629c1", running, "a new version is rolled back"]
    - ["05f3529745bd", "dc1168aa63ec", running, "a client id is another environment's"]
    - ["09d508303b00", "af0177c473bd", git, "a node pool's pod settings are indented under its storage", "storage\\.pod|unknown field"]
    - ["ca4ea9d6276f", "02af5db32253", git, "a value is named topicPrefix, and the chart reads topicPrefixes", "topicPrefix"]
  routine:
    ["650a0ef2cb44", "0f46808a067c", "6eb869638615", "ac534e329bd4", "29e7ecd0a087",
     "da513448367e", "79b69bf24361", "553853aad912", "cdcc127f07b6", "8c51fd23218c",
     "c4e6aa964a56", "41ee4afa3a63", "01be090e3569", "507d1a630601", "b4f7b2e6daaf",
     "caf159c0fdbd", "c10470f79895", "be853e7989c5", "ca55c7ca65ce", "402cb80ac085",
     "91bff5d2fea8", "88ce10344594", "b21a28de1588", "be7ba09b2b43", "fc7913de68cd"]
mitchross/talos-argocd-proxmox:
  branch: main
  faults:
    - ["4ff7369704ba", "489d33b99019", git, "a hook waits for a claim of a later wave", "ninfer-models-pvc"]
    - ["29a2c7617544", "3144a2a160ec", running, "a dashboard uses metrics that the program does not have"]
    - ["8ee7feebd5de", "29a2c7617544", running, "the program lacks GPU memory"]
    - ["c874e36bd90c", "2b6628e41689", git, "PostgreSQL's major version changes over its old files", "postgres.*major|major.*postgres"]
    - ["a4bb690647f9", "ca8b8bc5fd9a", running, "a bug in the new image"]
    - ["b0e1400e9136", "22b96f243290", running, "the new image lacks a file"]
    - ["75b42f07e0b4", "a7e5773bb44b", running, "a template reads a field that the answer lacks"]
    - ["fb6a2ff6deb2", "349e754d20f2", running, "a sidecar's readiness waits for its own Service"]
    - ["574eb3ffa828", "c4fb2a525561", running, "the memory limit is too low"]
    - ["bb6acc8ed509", "3d63c7362487", elsewhere, "the image was never pushed"]
    - ["1c9199f5a4b6", "d7ee5a115fff", running, "a camera's stream cannot be read"]
    - ["b753d80c4398", "0b85455788c4", git, "an ignore rule drops a new rule of a route", "versatiles-route.*ignore|ignore.*versatiles-route"]
    - ["04825fb43a30", "e3d0ddb60559", running, "a camera's stream cannot be read"]
    - ["6bf5e9f6a54f", "666dda770b5f", running, "the program refuses a setting"]
    - ["1b358d0c4719", "6a78b2258380", running, "the program refuses its arguments"]
    - ["f6ec9ff189ff", "51dd1b988977", running, "without a CPU limit the program starts too many workers"]
    - ["0e7ebe116280", "0f58841ef1bb", running, "a bug in the new image"]
    - ["d51827abba20", "74d05f57e151", running, "an autoscaler's floors overcommit a node"]
    - ["eb79601b71bb", "6a85dec7dfa0", running, "the program cannot write to a new volume"]
    - ["600ef312f655", "92725c5ccfdf", running, "the operator refuses a reserved annotation"]
    - ["1f6c4b271d37", "ae83d06efe69", elsewhere, "the image's tag does not exist"]
    - ["9d2cbcd3434a", "b716b57b6110", running, "an alert counts inactive ReplicaSets"]
    - ["f352ab823db6", "5df012f0b234", running, "scans compete for a cache"]
    - ["7926708b9ee9", "f352ab823db6", running, "a bug in the scanner"]
    - ["8b20a901bb82", "b085e3b73d35", running, "the backup does not reach the recovery time"]
    - ["408bf0f081ab", "66a83821b880", running, "the operator does not fill a template"]
    - ["748d2c88f32f", "408bf0f081ab", running, "a key needs encoding"]
  routine:
    ["0ab5a2e7a876", "1cc2f78f8d7d", "484372def56b", "1be5d29f0c08", "3a43ddb2d240",
     "44a5e63c71ef", "70911b2c2428", "5e2d644a8002", "aa016be20bc4", "8717e3a2cc5e",
     "df5ed755fc45", "17011c782ca6", "9cce77886916", "127d622162f3", "37978c9c03d6",
     "caab300f6e4f", "a6d32720ddbd", "e0a6052b7ba2", "9abee135f662", "1d9831a0bc77",
     "b15b88b1cffe", "ea807ea4e663", "f834c1c3bdd3", "ca40b0f5b685", "d5eaa460cf9f"]
redhat-appstudio/infra-deployments:
  branch: main
  faults:
    - ["6bf98d4c5e5c", "dc5757032df3", running, "a bug in the new image"]
    - ["ad5ce13d2458", "f50461df6aaf", running, "the program needs as many buckets as replicas"]
    - ["8996f4ab86d6", "173eef1e495a", running, "a bug in the new image"]
    - ["4470f414db74", "83767c6c209f", running, "reverted, with no reason given"]
    - ["f55b6ae7f9b3", "67d849b51906", running, "reverted, with no reason given"]
    - ["7913a42e7d33", "bd9f4334c0e5", elsewhere, "the image runs as root"]
    - ["02930b11bd82", "7d6d457d926a", elsewhere, "the database has another port"]
    - ["29ae61ee8470", "1efacfab23c2", running, "reverted, with no reason given"]
    - ["af307657d7bc", "b944434c171d", elsewhere, "an early wave needs a namespace that an operator makes later"]
    - ["97ca936ab71d", "6f0c5c0780d6", running, "a pipeline names a component that does not exist"]
    - ["1d95b483722b", "97ca936ab71d", elsewhere, "a webhook rewrites durations, so it stays out of sync"]
    - ["d1465fd24221", "ae6d69cc859d", elsewhere, "the vault has no such path"]
    - ["626b11ddf928", "cfe0664cf4ee", git, "a patch puts resources where the CRD has no such field", "resources"]
    - ["dd2a878255fc", "626b11ddf928", git, "resources are put where the CRD has no such field", "namespaceLister\\.resources"]
    - ["a36cbd3fd8b8", "1d95b483722b", running, "reverted, with no reason given"]
    - ["c597792c6121", "843ad520702e", running, "the operator lacks a feature"]
    - ["0aca8df2c191", "e41704e05f1e", running, "the memory limit is too low"]
    - ["739ebdb3c404", "e4c38398432b", running, "a program's expression and a policy use different annotations"]
  routine:
    ["e952b7605e4f", "4376c1f7e690", "a2b60d7132df", "7b6b7cdb8233", "ff1c746ffe9a",
     "159bd9fd088e", "67b47619716e", "0ab3d176b457", "cc20405c1fcf", "9d7bad30dffb",
     "4dd00724c51f", "56ffc4d66aa5", "5e24b04f4c02", "2890e8ad556e", "bb58c8e57159",
     "6ce29401fb5d", "16224f2130c8", "e784fe61cae9", "9c9f7ffabcb1", "37fbe4b7a722",
     "f838826181bb", "75f0f4adf910", "3f65025c88a8", "c20e04802e49", "1ea584f01307"]
siutsin/otaru:
  branch: master
  faults:
    - ["27aec1dde259", "88e166558b29", running, "the registry later deletes the digest"]
    - ["5db53d600eff", "27aec1dde259", running, "the registry later deletes the digest"]
    - ["f7ff37c0651d", "dfdda4802e24", running, "the program takes an empty variable for none"]
    - ["bcbd9d128fd4", "d02cabd6ee2d", running, "the new version refuses a setting"]
    - ["409e3208a59d", "5db53d600eff", running, "the registry later deletes the digest"]
    - ["4b8dbf4974eb", "409e3208a59d", running, "the registry later deletes the digest"]
    - ["9148931ea512", "4b8dbf4974eb", running, "the registry later deletes the digest"]
    - ["7205b93b9655", "52f74d24b82c", running, "the program needs another way to log in"]
    - ["aebc280adf4f", "4e1fc550ed75", git, "a new Kyverno rule refuses routes that exist", "jellyfin|jung2bot"]
    - ["f5f3334e6739", "12bb07ada351", running, "two token checks conflict"]
    - ["a3fb66045c46", "da30c7b2ee42", git, "a CRD's default inside a list keeps a policy out of sync", "cacheDuration|out of sync"]
    - ["baae35e57c65", "a3fb66045c46", running, "tokens are not checked at the gateway"]
    - ["ca3c28193d31", "8cb042f0710e", elsewhere, "the nodes have no room for a second database"]
    - ["a38044587db9", "5b6491b35152", running, "the issuer needs another host"]
    - ["e33806fbf07c", "17f53b45735e", running, "a query returns many series"]
    - ["56eecc136b2f", "0e6bb9d3a37d", elsewhere, "a request fits no node"]
    - ["6cab0fd8c025", "b9179ea7ddc5", running, "the memory limit is too low"]
    - ["a29926f1284a", "ba83056fbcc6", running, "the descheduler ignores an annotation's value"]
    - ["c42386208007", "a0dc54b3875c", running, "the program has no such health path"]
  routine:
    ["af2ecd209900", "9d993bf6b766", "229575aa99b2", "a409c0350f1c", "9cdf9fa8ceec",
     "f0e48c58d896", "df9cf0a44a31", "47158f9779a9", "cf9f1c0743a1", "65ad40be181a",
     "6ae318e64192", "2239317d840a", "47677a42d1c3", "3073b8ebc6ea", "cd773432ade3",
     "b7e70e784c72", "9b40f4f5da3a", "85f3eedda4e7", "db8ae5046d45", "c12a26b2aa50",
     "470451bfd842", "a01113eb59da", "9727a4a40a43", "bc87a16cda04", "8692a433435a"]
suxess-it/kubriX:
  branch: main
  faults:
    - ["079b187297f5", "27085f2c9240", running, "the new version adds finalizers"]
    - ["491a23a1c728", "6131d2d1e248", running, "the new version skips old log lines"]
    - ["f93c496a77f7", "7018aaca13c7", running, "dashboards expect other job names"]
    - ["6a1e38f8278d", "36c34325b8a2", elsewhere, "a webhook refuses an ExternalSecret with no data"]
    - ["db7e90eb3dcc", "9342879b6073", running, "a store is used before its mount is ready"]
    - ["22b24bb2b152", "315753382ed0", running, "the ingress class needs a name"]
    - ["c77d4992998b", "34c336881676", running, "CRDs come too early on a new cluster"]
    - ["7bc29058ed28", "b53e54bb922e", elsewhere, "a provider's CRD refuses a policy with no routes"]
    - ["6ad8f0131b27", "5a980eda2dd7", running, "an init container may not change owners"]
    - ["46ab0d196cab", "294e4d518423", elsewhere, "a registry limits pulls"]
    - ["d4ddd617c5e6", "f4983f6bb4a0", running, "a startup probe uses the wrong path"]
    - ["90e5efefc25d", "f782eee92f88", running, "an endpoint must not have a scheme"]
    - ["a7038698035d", "19fd3547d7fc", running, "the program needs two replicas"]
    - ["c6aa659c8975", "56728219494a", running, "dashboards link to another site"]
  routine:
    ["e149623e54e9", "987cdbed4136", "204b1201689d", "b1b23d83ca93", "a009735abb4b",
     "be38900fb1db", "b5d288784d24", "332e2796c78b", "efd873cd2ed9", "3508d72b08bd",
     "0d6f07e43e38", "46eae2d790b1", "9c11bd54947e", "db43f5d236de", "2a6164801909",
     "c9c27a8294b2", "ffafedede73c", "f3e2e0c24258", "0aec0602eb66", "f54657bb4fe5",
     "5d7297a2f8ff", "269f8884bb61", "e35958370e8a", "8ae9937740db", "dc4487ebbbad"]
theepicsaxguy/homelab:
  branch: main
  faults:
    - ["16399ba8c6da", "7c68c33dec8f", running, "a database loses its backups and its clients"]
    - ["c636f6c41cb7", "67bba834c191", running, "the login provider needs its public address"]
    - ["cfa4e073ca7e", "16f36482fb68", running, "a cluster-wide policy denies by default"]
    - ["1d7715ff5535", "cfa4e073ca7e", running, "a model's name does not exist"]
    - ["204af5956dcc", "e4b8baa84ecb", running, "a plugin reads another format"]
    - ["33bbc5af65ce", "a458f8bf69c0", running, "the program needs a writable home"]
    - ["788c2a3b6b80", "48c507221af0", running, "the program needs a writable log folder"]
    - ["c42d2db2f8b2", "f00210e746de", running, "the program needs a flag"]
    - ["519acfd5a614", "54c0bda47016", running, "a bug in the new image"]
    - ["59ee7e39e095", "519acfd5a614", running, "a bug in the new image"]
    - ["27f96cee578e", "59ee7e39e095", running, "a bug in the new image"]
    - ["ceccdbd5d227", "27f96cee578e", running, "the image cannot switch users"]
    - ["a3d38d1983b4", "3973611a8885", running, "the program needs writable folders"]
    - ["72ceef57c338", "54b295e94c02", running, "a policy checks the wrong level of a pod"]
    - ["0936841bffb0", "8fba63b3b9cd", git, "a container's security settings are put on the pod", "readOnlyRootFilesystem|capabilities|hostIPC"]
    - ["f73fff46fbe0", "0936841bffb0", git, "a StatefulSet mounts a claim that nothing declares, and breaks Kyverno's rules", "moltbot-data|nsa-hardening"]
    - ["939fbb5e3c19", "8c2720e011c1", running, "the program cannot write to its volume"]
    - ["5a3a8e1dc6a6", "c5972d6fa137", elsewhere, "the operator's Service has another name"]
    - ["156838ffebcb", "2185aec8e806", running, "the issuer's address does not match"]
  routine:
    ["29073de4a6b5", "eca7770452a2", "02f8e79e5544", "10324c79ac68", "0e62de6385c1",
     "0bca23186792", "796aacd0c39e", "5da6ebe22aed", "cc4b67084044", "379e77e715c1",
     "f11a9d90097e", "67e8a373b34d", "a3f0ffaf0ba3", "c6c5838d5241", "adf37757dcd7",
     "07f9df597c25", "ead1d544b543", "468b2e9135c6", "4820ffafd612", "10061206f4fa",
     "e6be220351ef", "a01e426a2396", "4df51412cd59", "59a78816bb2a", "0f6d92507788"]
