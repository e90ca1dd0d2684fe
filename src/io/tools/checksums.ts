/** The SHA-256 of each release archive, as Argo CD pins them in `hack/installers/checksums`. */
export const CHECKSUMS: Readonly<Record<string, Record<string, string>>> = {
  "helm 3.15.2": {
    "darwin-amd64": "e99a9266a5328cb575d81ef10247911f42d9e90c76ef6eef154c5c535565658b",
    "darwin-arm64": "30143dabc1da9d32c7d6c589fad04b1f1ecc73841393d5823fa21c5d7f5bf8f6",
    "linux-amd64": "2694b91c3e501cff57caf650e639604a274645f61af2ea4d601677b746b44fe2",
    "linux-arm64": "adcf07b08484b52508e5cbc8b5f4b0b0db50342f7bc487ecd88b8948b680e6a7",
  },
  "helm 3.15.4": {
    "darwin-amd64": "1bc3f354f7ce4d7fd9cfa5bcc701c1f32c88d27076d96c2792d5b5226062aee5",
    "darwin-arm64": "88115846a1fb58f8eb8f64fec5c343d95ca394f1be811602fa54a887c98730ac",
    "linux-amd64": "11400fecfc07fd6f034863e4e0c4c4445594673fd2a129e701fe41f31170cfa9",
    "linux-arm64": "fa419ecb139442e8a594c242343fafb7a46af3af34041c4eac1efcc49d74e626",
  },
  "helm 3.16.3": {
    "darwin-amd64": "495d75b404a96fb664f1ca3f8cb01db2210aacc62dbfa1bbab30916abbb20a57",
    "darwin-arm64": "3a39f690173086e6eea17674751eb3c8b970c02697e49cecd4093eaa3cf89dcd",
    "linux-amd64": "f5355c79190951eed23c5432a3b920e071f4c00a64f75e077de0dd4cb7b294ea",
    "linux-arm64": "5bd34ed774df6914b323ff84a0a156ea6ff2ba1eaf0113962fa773f3f9def798",
  },
  "helm 3.17.1": {
    "darwin-amd64": "aba59ba9511971a71943b5c76f15d52ace1681197bb3f71ed1f0b15caceacb2c",
    "darwin-arm64": "b823a213d8d7937222becc63d9c7bb3d15a090e7ecd1f70f3a583ed39657e21b",
    "linux-amd64": "3b66f3cd28409f29832b1b35b43d9922959a32d795003149707fea84cbcd4469",
    "linux-arm64": "c86c9b23602d4abbfae39d9634e25ab1d0ea6c4c16c5b154113efe316a402547",
  },
  "helm 3.18.4": {
    "darwin-amd64": "860a7238285b44b5dc7b3c4dad6194316885d7015d77c34e23177e0e9554af8f",
    "darwin-arm64": "041849741550b20710d7ad0956e805ebd960b483fe978864f8e7fdd03ca84ec8",
    "linux-amd64": "f8180838c23d7c7d797b208861fecb591d9ce1690d8704ed1e4cb8e2add966c1",
    "linux-arm64": "c0a45e67eef0c7416a8a8c9e9d5d2d30d70e4f4d3f7bea5de28241fffa8f3b89",
  },
  "helm 3.19.4": {
    "darwin-amd64": "d9c9b1fc499c54282c4127c60cdd506da2c6202506b708a2b45fb6dfdb318f43",
    "darwin-arm64": "7e82ca63fe80a298cecefad61d0c10bc47963ff3551e94ab6470be6393a6a74b",
    "linux-amd64": "759c656fbd9c11e6a47784ecbeac6ad1eb16a9e76d202e51163ab78504848862",
    "linux-arm64": "9e1064f5de43745bdedbff2722a1674d0397bc4b4d8d8196d52a2b730909fe62",
  },
  "helm 4.2.1": {
    "darwin-amd64": "2a21c9f368d608bcf6eb794ebc06514eb6b529a846b60fe4a43dea7bcce65228",
    "darwin-arm64": "896472d2ec0740c60f64a9df0fc30d478beee38a1a2a6ed91aa6e6ee177c1575",
    "linux-amd64": "479dca836e5b45e8bd222400c5591b0e3a647378f03ff96597180db97c17fdae",
    "linux-arm64": "596b9a73d366c1e72ce67d595c22805480e30914593aafbc9f547694e72814db",
  },
  "helm 4.2.4": {
    "darwin-amd64": "6c163d687ca03c3b5c01928e53bbbcf9518278f47ce7a2f249a5a08e8bdaa2bc",
    "darwin-arm64": "d747eb4e28bd2727173d15b759fa0a17822291ec09db7ced3d55af290a3661a2",
    "linux-amd64": "c306b46f719b0a4da32d0f78ee21bf90ce8d602f15b22ab753f0674d1670a7f3",
    "linux-arm64": "564de2191b881e9f71b5606b25345821ea1682f06ab90499d3ab22b530176da1",
  },
  "kustomize 5.4.2": {
    "darwin-amd64": "d1dadf6d51058cdda6470344c95767e1c283cc5a36d5019eb32f8e43e63bd0df",
    "darwin-arm64": "9b7da623cb40542f2dd220fa31d906d9254759b4e27583706e4e846fccba9fab",
    "linux-amd64": "881c6e9007c7ea2b9ecc214d13f4cdd1f837635dcf4db49ce4479898f7d911a3",
    "linux-arm64": "175af88af8a7d8d7d6b1f26659060950f0764d00b9979b4e11b61b8b212b7c22",
  },
  "kustomize 5.4.3": {
    "darwin-amd64": "6a708ef727594bbb5f2b8f9f8049375a6028d57fa8897c1f9e78effde4e403a2",
    "darwin-arm64": "3e159813a5feae46726fb22736b8764f2dbac83ba982c91ccd0244762456272c",
    "linux-amd64": "3669470b454d865c8184d6bce78df05e977c9aea31c30df3c669317d43bcc7a7",
    "linux-arm64": "1b515578b0af12c15d9856720066ce2fe66756d63785b2cbccaf2885beb2381c",
  },
  "kustomize 5.6.0": {
    "darwin-amd64": "3432be97f9fb4899148bf2485ccf9080e5e7702758eb16c92cd2f2f335e12a03",
    "darwin-arm64": "791d9497d2973d4af17c9c0c2b3991ce82e61d1a2bf79f4ef78dd9dce25a6d3d",
    "linux-amd64": "54e4031ddc4e7fc59e408da29e7c646e8e57b8088c51b84b3df0864f47b5148f",
    "linux-arm64": "ad8ab62d4f6d59a8afda0eec4ba2e5cd2f86bf1afeea4b78d06daac945eb0660",
  },
  "kustomize 5.7.0": {
    "darwin-amd64": "277a7401f969ce3945e8f0ff8b0cce6f4353854db1ff89ba070001e3246e7f22",
    "darwin-arm64": "c0dac68dc7870e1f673ae4d8fb554df971e0b9b9f0affc4be4c0852f62d0796e",
    "linux-amd64": "0d98f06d6d2c2c0ff8923cc136a517af74aaa187f1b9f3e17ff370d0625ede84",
    "linux-arm64": "744bb1bc1854b6634dea9eaf6db2f401a734ed25d6837baa6f91157d79c27d5e",
  },
  "kustomize 5.8.1": {
    "darwin-amd64": "ee7cf0c1e3592aa7bb66ba82b359933a95e7f2e0b36e5f53ed0a4535b017f2f8",
    "darwin-arm64": "8886f8a78474e608cc81234f729fda188a9767da23e28925802f00ece2bab288",
    "linux-amd64": "029a7f0f4e1932c52a0476cf02a0fd855c0bb85694b82c338fc648dcb53a819d",
    "linux-arm64": "0953ea3e476f66d6ddfcd911d750f5167b9365aa9491b2326398e289fef2c142",
  },
};
