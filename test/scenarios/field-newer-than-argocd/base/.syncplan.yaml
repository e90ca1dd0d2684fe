argocdVersion: "3.4.3"
